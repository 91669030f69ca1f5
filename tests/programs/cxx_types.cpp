/* Uses each of the C++ types. Every name says what test_cxx_types.py expects of it. */
#include <zoneline/zoneline.hpp>

#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

ZL_DOMAIN(storage, "storage");
extern const zoneline::domain declared;

/* Constructed before `declared` would be, if that needed a constructor to run. */
static const zoneline::range whole_run = declared.start("whole run");
const zoneline::domain declared(storage);

static void scopes() {
    zoneline::scope outer(ZL_SITE("outer"));
    {
        zoneline::scope early(std::string_view("closed early, and cut").substr(0, 12));
        early.close();
        early.close();
        ZL_ZONE("after the close");
    }
    try {
        const zoneline::scope thrown(std::string("left by an exception"));
        throw std::runtime_error("unwind");
    } catch (const std::runtime_error &) {
        ZL_ZONE("caught");
    }
}

static void ranges() {
    std::vector<zoneline::range> moved;
    for (int i = 0; i < 100; i++)
        moved.emplace_back("moved"); /* NOLINT(performance-inefficient-vector-operation): growing moves them */
    std::thread([taken = std::move(moved)]() mutable { taken.clear(); }).join();

    zoneline::range range(ZL_SITE_IN(storage, "replaced"));
    range = zoneline::range(ZL_RANGE_START("closed twice"));
    range.close();
    range.close();

    ZL_RANGE_END(zoneline::range("released and ended").release());
    (void)zoneline::range("released and left").release();
}

static void domains() {
    zoneline::range outlives;
    for (int i = 0; i < 2; i++) {
        zoneline::domain named("shard " + std::to_string(i));
        const zoneline::domain copy = named;
        named = declared;
        copy.mark("mark");
        const auto scope = copy.scope("query");
        auto started = named.start("started");
        named.end(started);
        outlives = copy.start("outlives");
    }
}

int main() {
    scopes();
    ranges();
    domains();
}
