/* Three coroutines in a pipeline count primes. Their zones stay open across co_await, on whichever thread they resume.
 *
 *     zoneline record -o pipeline.zlt -- build/examples/coroutines
 *     zoneline tasks pipeline.zlt
 */
#include <algorithm>
#include <cstdio>
#include <numeric>

#include "executor.hpp"

namespace {

using batch = std::vector<int>;
constexpr int batches = 50, batch_size = 4000;

bool is_composite(int number) {
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return true;
    return false;
}

job generate(channel<batch> &output) {
    for (int i = 0; i < batches; i++) {
        ZL_ZONE("fill");
        batch numbers(batch_size);
        std::iota(numbers.begin(), numbers.end(), 2 + i * batch_size);
        output.send(std::move(numbers));
    }
    output.send(std::nullopt);
    co_return;
}

job filter(channel<batch> &input, channel<batch> &output) {
    ZL_ZONE("filter all");
    while (std::optional<batch> numbers = co_await input.receive()) {
        ZL_ZONE("test");
        std::erase_if(*numbers, is_composite);
        output.send(std::move(numbers));
    }
    output.send(std::nullopt);
}

job count(channel<batch> &input, size_t &total) {
    ZL_ZONE("count all");
    while (const std::optional<batch> primes = co_await input.receive()) {
        ZL_ZONE("add");
        total += primes->size();
    }
}

} // namespace

int main() {
    pool workers;
    channel<batch> candidates, primes;
    size_t total = 0;
    workers.add("count", count(primes, total));
    workers.add("filter", filter(candidates, primes));
    workers.add("generate", generate(candidates));
    workers.run(3);
    std::printf("%zu primes\n", total);
}
