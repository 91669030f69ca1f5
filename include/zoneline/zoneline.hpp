/* RAII types over <zoneline/zoneline.h>, for C++17.
 *
 *     zoneline::scope loading("load");
 *     auto data = load();
 *     loading.close();
 *
 *     zoneline::range request("request");
 *     pool.post([request = std::move(request)] { ... });
 *
 * A name is a C string, a std::string, a std::string_view or ZL_STR(pointer, length), and is copied. ZL_SITE("name")
 * in its place is as fast as the macros, and records the source line.
 *
 * The types have one layout with and without ZONELINE_ENABLE. Their methods are always inlined, so the linker cannot
 * give an object the other mode's.
 */
#ifndef ZONELINE_ZONELINE_HPP
#define ZONELINE_ZONELINE_HPP

#include "mutex.hpp"
#include "tasks.hpp"
#include "zoneline.h"

#define ZL_SITE(name) ZL_SITE_EX(zl_default_domain, 0, name)
#define ZL_SITE_IN(domain, name) ZL_SITE_EX(domain, 0, name)
#define ZL_SITE_EX(domain, color, name) \
    ZL_I_VALUE(static_cast<zl_site *>(nullptr), ZL_I_HANDLE_SITE(ZL_I_ENABLED, domain, color, ZL_I_LITERAL(name)))

extern "C++" {
namespace zoneline {

class domain;

/* A zone that ends with its scope, or earlier. It nests like any zone: close() ends the innermost one, so zones that
 * began later must have ended. Where they may not have, use a range. */
class [[nodiscard]] scope {
public:
    template <class Text>
    ZL_I_ALWAYS_INLINE explicit scope(const Text &name) noexcept : scope(nullptr, name) {}

    ZL_I_ALWAYS_INLINE explicit scope(zl_site *site) noexcept {
        if (ZL_I_AWAKE(ZL_I_ZONES) && site) {
            zl_i_begin(site);
            open_ = true;
        }
    }

    scope(const scope &) = delete;
    scope &operator=(const scope &) = delete;

    ZL_I_ALWAYS_INLINE ~scope() {
        close();
    }

    /* Does nothing the second time. */
    ZL_I_ALWAYS_INLINE void close() noexcept {
        if ((ZL_I_ZONES) && open_) {
            zl_i_end();
            open_ = false;
        }
    }

private:
    friend class domain;

    template <class Text>
    ZL_I_ALWAYS_INLINE scope(zl_site *site, const Text &name) noexcept {
        if (ZL_I_AWAKE(ZL_I_ZONES)) {
            zl_begin(site, zl_i_str(name));
            open_ = true;
        }
    }

    bool open_ = false;
};

/* Ends when it is closed, assigned to or destroyed: in any order, on any thread. */
class [[nodiscard]] range {
public:
    ZL_I_ALWAYS_INLINE constexpr range() noexcept : handle_{0} {}

    /* Takes over a handle, such as ZL_RANGE_START's. */
    ZL_I_ALWAYS_INLINE explicit range(zl_range handle) noexcept : handle_(handle) {}

    template <class Text>
    ZL_I_ALWAYS_INLINE explicit range(const Text &name) noexcept : handle_{0} {
        ZL_I_DO(ZL_I_RANGES, handle_ = zl_range_start(nullptr, zl_i_str(name)));
    }

    ZL_I_ALWAYS_INLINE explicit range(zl_site *site) noexcept : handle_{0} {
        ZL_I_IF(ZL_I_AWAKE(ZL_I_RANGES) && site, handle_ = zl_range_start(site, zl_i_own_name()));
    }

    ZL_I_ALWAYS_INLINE range(range &&other) noexcept : handle_(other.release()) {}

    ZL_I_ALWAYS_INLINE range &operator=(range &&other) noexcept {
        const zl_range taken = other.release();
        close();
        handle_ = taken;
        return *this;
    }

    ZL_I_ALWAYS_INLINE ~range() {
        close();
    }

    /* Does nothing the second time. */
    ZL_I_ALWAYS_INLINE void close() noexcept {
        if ((ZL_I_RANGES) && handle_.id) {
            const zl_range handle = release();
            ZL_RANGE_END(handle);
        }
    }

    /* Leaves the range open, for ZL_RANGE_END. */
    [[nodiscard]] ZL_I_ALWAYS_INLINE zl_range release() noexcept {
        const zl_range handle = handle_;
        handle_.id = 0;
        return handle;
    }

private:
    zl_range handle_;
};

/* Marks, scopes and ranges in one domain. Any thread may use it, and what it began may outlive it. */
class domain {
public:
    /* From a ZL_DOMAIN. A global is ready before any constructor runs. */
    ZL_I_ALWAYS_INLINE constexpr explicit domain(const zl_domain &declared) noexcept : declared_(declared.name) {}

    /* From a name that is known at run time. */
    template <class Text>
    ZL_I_ALWAYS_INLINE explicit domain(const Text &name) noexcept {
        ZL_I_KEEP(site_ = create_site(zl_i_str(name)));
    }

    ZL_I_ALWAYS_INLINE domain(const domain &other) noexcept : declared_(other.declared_), site_(other.known_site()) {}

    /* NOLINTNEXTLINE(bugprone-unhandled-self-assignment,cert-oop54-cpp): it owns nothing */
    ZL_I_ALWAYS_INLINE domain &operator=(const domain &other) noexcept {
        declared_ = other.declared_;
        site_ = other.known_site();
        return *this;
    }

    template <class Text>
    ZL_I_ALWAYS_INLINE void mark(const Text &name) const noexcept {
        ZL_I_DO(ZL_I_MARKS, zl_mark(site(), zl_i_str(name)));
    }

    template <class Text>
    ZL_I_ALWAYS_INLINE zoneline::scope scope(const Text &name) const noexcept {
        return {site(), name};
    }

    template <class Text>
    ZL_I_ALWAYS_INLINE range start(const Text &name) const noexcept {
        return range(ZL_I_IF_AWAKE(ZL_I_RANGES, zl_i_no_range(), zl_range_start(site(), zl_i_str(name))));
    }

    ZL_I_ALWAYS_INLINE void end(range &started) const noexcept {
        started.close();
    }

private:
    ZL_I_ALWAYS_INLINE static zl_site *create_site(zl_str name) noexcept {
        const zl_str empty = {"", 0};
        return zl_site_create(name, empty, empty, empty, 0, 0);
    }

    ZL_I_ALWAYS_INLINE zl_site *known_site() const noexcept {
#ifdef ZONELINE_ENABLE
        return __atomic_load_n(&site_, __ATOMIC_ACQUIRE);
#else
        return declared_ ? nullptr : site_;
#endif
    }

    /* Threads that race here store the same pointer. */
    ZL_I_ALWAYS_INLINE zl_site *site() const noexcept {
        zl_site *known = known_site();
#ifdef ZONELINE_ENABLE
        if (!known && declared_) {
            known = create_site(zl_i_str(declared_));
            __atomic_store_n(&site_, known, __ATOMIC_RELEASE);
        }
#endif
        return known;
    }

    const char *declared_ = nullptr;
    mutable zl_site *site_ = nullptr;
};

} // namespace zoneline
}

#endif
