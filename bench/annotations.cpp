/* Repeats one annotation, for annotations.py.
 *
 *     annotations              prints the cases
 *     annotations CASE COUNT   prints the nanoseconds that each repeat took
 */
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string_view>
#include <zoneline/zoneline.hpp>

ZL_DOMAIN(storage, "storage");

namespace {

struct fixture {
    std::string_view names[4] = {"GET /index", "GET /api/items", "POST /api/orders", "GET /health"};
    zl_site *site = zl_site_create(ZL_STR("", 0), ZL_STR("plain", 5), ZL_STR("", 0), ZL_STR("", 0), 1, 0);
    zoneline::domain domain{storage};
    zoneline::traced_mutex<std::mutex> traced{"traced"};
    std::mutex plain;
    char heap[4096] = {};

    std::string_view name(uint64_t i) const {
        return names[i % 4];
    }
};

struct annotation {
    const char *name;
    void (*repeat)(fixture &f, uint64_t count);
};

void keep(uint64_t value) {
    __asm__ volatile("" : : "r"(value) : "memory");
}

#define CASE(name, ...)                                      \
    {name, []([[maybe_unused]] fixture &f, uint64_t count) { \
         for (uint64_t i = 0; i < count; i++) {              \
             __VA_ARGS__;                                    \
             keep(i);                                        \
         }                                                   \
     }}

constexpr annotation annotations[] = {
    CASE("ZL_ZONE", ZL_ZONE("zone")),
    CASE("ZL_ZONE_IN", ZL_ZONE_IN(storage, "zone")),
    CASE("ZL_ZONE_DYN", ZL_ZONE_DYN(f.name(i))),
    CASE("ZL_BEGIN + ZL_END", ZL_BEGIN("zone"); ZL_END()),
    CASE("zone + ZL_NEXT", ZL_BEGIN("zone"); ZL_NEXT("next"); ZL_END()),
    CASE("zone + ZL_TEXT", ZL_ZONE("zone"); ZL_TEXT(f.name(i))),
    CASE("zone + ZL_TEXTF", ZL_ZONE("zone"); ZL_TEXTF("item %d", static_cast<int>(i))),
    CASE("zone + ZL_VALUE", ZL_ZONE("zone"); ZL_VALUE(i)),
    CASE("zone + ZL_COLOR", ZL_ZONE("zone"); ZL_COLOR(i & 0xffffff)),
    CASE("zone + ZL_ARG", ZL_ZONE("zone"); ZL_ARG("key", i)),
    CASE("zone + ZL_ARG of text", ZL_ZONE("zone"); ZL_ARG("key", f.name(i))),
    CASE("zone + ZL_FLOW", ZL_ZONE("zone"); ZL_FLOW(ZL_ID(i))),
    CASE("zone + ZL_FLOW of text", ZL_ZONE("zone"); ZL_FLOW(ZL_ID_STR(f.name(i)))),
    CASE("ZL_RANGE_START + END", ZL_RANGE_END(ZL_RANGE_START("range"))),
    CASE("ZL_MARK", ZL_MARK("mark")),
    CASE("ZL_MARK_DYN", ZL_MARK_DYN(f.name(i))),
    CASE("ZL_MESSAGE", ZL_MESSAGE(f.name(i))),
    CASE("ZL_PLOT", ZL_PLOT("plot", i % 1000)),
    CASE("ZL_FRAME", ZL_FRAME("frame")),
    CASE("ZL_SEND + RECEIVE", ZL_SEND(ZL_ID(i), 64); ZL_RECEIVE(ZL_ID(i))),
    CASE("ZL_FULFIL + AWAITED", ZL_FULFIL(ZL_ID(i), true); ZL_AWAITED(ZL_ID(i))),
    CASE("ZL_TASK_CREATE + ENTER + FINISH", zl_task task = ZL_TASK_CREATE("task"); ZL_TASK_ENTER(task);
         ZL_TASK_FINISH(task)),
    CASE("ZL_WORKER_SLEEP + WAKE", ZL_WORKER_SLEEP(); ZL_WORKER_WAKE()),
    CASE("ZL_LOCK_WAIT + ACQUIRED + RELEASED", ZL_LOCK_WAIT(&f); ZL_LOCK_ACQUIRED(&f); ZL_LOCK_RELEASED(&f)),
    CASE("ZL_ALLOC + FREE", ZL_ALLOC(f.heap + i % 4096, 16); ZL_FREE(f.heap + i % 4096)),
    CASE("zl_begin + zl_end", zl_begin(f.site, {nullptr, 0}); zl_end()),
    CASE("zoneline::scope of a site", zoneline::scope scope(ZL_SITE("zone"))),
    CASE("zoneline::scope of text", zoneline::scope scope(f.name(i))),
    CASE("zoneline::range of text", zoneline::range range(f.name(i))),
    CASE("zoneline::domain::mark", f.domain.mark(f.name(i))),
    CASE("zoneline::traced_mutex", std::lock_guard guard(f.traced)),
    CASE("std::mutex, for comparison", std::lock_guard guard(f.plain)),
};

} // namespace

int main(int count, char **words) {
    fixture f;
    for (const annotation &each : annotations) {
        if (count != 3) {
            std::puts(each.name);
        } else if (std::string_view(each.name) == words[1]) {
            uint64_t repeats = std::strtoull(words[2], nullptr, 10);
            auto start = std::chrono::steady_clock::now();
            each.repeat(f, repeats);
            std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
            std::printf("%f\n", taken.count() / static_cast<double>(repeats));
        }
    }
    return 0;
}
