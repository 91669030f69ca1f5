/* Places and arguments that annotations must compile with, on and off, in C++. */
extern "C" {
#include <zoneline/zoneline.hpp>
}

#include <array>
#include <atomic>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#if __cplusplus >= 202002L
#include <coroutine>
#endif

namespace library {
ZL_DOMAIN(domain, "library");
static const zoneline::domain traced(domain);
constexpr uint32_t green = 0x00ff00;
} // namespace library

static_assert(std::is_nothrow_move_constructible_v<zoneline::range> && !std::is_copy_constructible_v<zoneline::range>);
static_assert(sizeof(zoneline::range) == 8 && sizeof(zoneline::scope) == 1);

template <class A, class B>
struct sizes {
    static const int sum = sizeof(A) + sizeof(B);
    static const char *name();
    static zl_task task();
};

template <class Item>
static Item generic(Item item) {
    ZL_FUNCTION_EX(library::domain, library::green);
    ZL_ARG("item", item);
    ZL_ZONE_DYN(sizes<Item, int>::name());
    return item;
}

constexpr int at_compile_time(int n) {
    ZL_MARK("constexpr");
    ZL_PLOT("n", n);
    ZL_BEGIN("explicit");
    ZL_THREAD_NAME("compiler");
    ZL_END();
    return n + 1;
}
static_assert(at_compile_time(1) == 2);

struct request {
    zl_range range = ZL_RANGE_START("member");
    zl_task task;
    zoneline::range owned{ZL_SITE("owned")};

    explicit request(zl_task parent = ZL_TASK_CREATE("default argument")) : task(ZL_TASK_STAGE("initialiser")) {
        ZL_FUNCTION();
        ZL_TASK_WAKE(parent);
        ZL_ALLOC(this, sizeof *this);
    }

    ~request() {
        ZL_ZONE_IN(library::domain, "destructor");
        ZL_RANGE_END(range);
    }
};

enum class level : unsigned char { low };

template <>
const char *sizes<int, int>::name();
template <>
const char *sizes<double, int>::name();
template <>
zl_task sizes<int, int>::task();

void arguments(const std::string &text, std::string_view view, const std::atomic<size_t> &atomic);
void arguments(const std::string &text, std::string_view view, const std::atomic<size_t> &atomic) {
    ZL_ZONE_DYN(view);
    ZL_TEXT(text + "temporary");
    ZL_TEXT(nullptr);
    const unsigned char bytes[] = "bytes";
    ZL_TEXT(bytes);
#ifdef __cpp_char8_t
    ZL_TEXT(std::u8string());
#endif
    ZL_TEXT(std::array<unsigned char, 1>{});
    ZL_ARG("bytes", bytes);
    ZL_ARG("sized", ZL_STR(bytes, 1));
    ZL_ARG("string", text);
    ZL_ARG_DYN(text, view);
    ZL_ARG("enum class", level::low);
    ZL_ARG("bool", view.empty());
    ZL_ARG("atomic", atomic);
    ZL_PLOT("atomic", atomic);
    ZL_FLOW(ZL_ID_STR(view));
    ZL_FREE(nullptr);
    ZL_VALUE(sizes<int, char>::sum);
    ZL_ARG("commas", sizes<int, char>::sum);
    ZL_PLOT("commas", sizes<int, char>::sum);
    ZL_SEND(ZL_ID(sizes<int, char>::sum), sizes<int, char>::sum);
    ZL_TASK_FINISH(sizes<int, int>::task());

    zoneline::scope named(view);
    zoneline::range moved = library::traced.start(text);
    const zoneline::range taken(std::move(moved));
    named.close();
}

int lambdas(int n);
int lambdas(int n) {
    ZL_ZONE("outer");
    const request made;
    const auto only_annotates = [n] { ZL_VALUE(n); };
    const auto generic_lambda = [](auto item) noexcept {
        ZL_FUNCTION();
        ZL_ZONE("in a lambda");
        return [&] {
            ZL_ZONE("in two");
            return item;
        }();
    };
    only_annotates();
    ZL_VALUE([&] {
        ZL_ZONE("in an argument");
        return n;
    }());
    return generic_lambda(generic(at_compile_time(n))) + static_cast<int>(generic(0.5));
}

#if __cplusplus >= 202002L
struct job {
    struct promise_type {
        zl_task task = ZL_TASK_CREATE("job");

        job get_return_object() {
            return {};
        }
        std::suspend_never initial_suspend() {
            return {};
        }
        std::suspend_never final_suspend() noexcept {
            return {};
        }
        void return_void() {}
        void unhandled_exception() {}
    };
};

job coroutine(int n);
job coroutine(int n) {
    ZL_FUNCTION();
    ZL_ZONE("before");
    const zl_range range = ZL_RANGE_START("waiting");
    zoneline::scope early(ZL_SITE("early"));
    ZL_ARG("n", n);
    early.close();
    co_await std::suspend_never{};
    ZL_NEXT("after");
    ZL_RANGE_END(range);
}
#endif
