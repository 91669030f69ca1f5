// Runs a command, captures its Tracy 0.13 client from 127.0.0.1, and writes what it sent to tracy.calls, in the form
// of calls.h. It exits as the command did.
#include <arpa/inet.h>
#include <lz4.h>
#include <sys/wait.h>
#include <unistd.h>

#include <common/TracyProtocol.hpp>
#include <common/TracyQueue.hpp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace {

using tracy::QueueType;

[[noreturn]] void fail(const char *why) {
    std::fprintf(stderr, "tracy_reader: %s\n", why);
    std::exit(99);
}

std::string color_text(unsigned red, unsigned green, unsigned blue) {
    char text[16];
    std::snprintf(text, sizeof text, "%06x", red << 16 | green << 8 | blue);
    return text;
}

class Capture {
public:
    explicit Capture(pid_t program) {
        sockaddr_in address{AF_INET, htons(8086), {htonl(INADDR_LOOPBACK)}, {}};
        while ((socket_ = socket(AF_INET, SOCK_STREAM, 0)) < 0 ||
               connect(socket_, reinterpret_cast<sockaddr *>(&address), sizeof address) != 0) {
            close(socket_);
            if (waitpid(program, nullptr, WNOHANG) != 0)
                fail("the program ended without listening");
            usleep(10000);
        }
        uint32_t version = tracy::ProtocolVersion;
        send_bytes(tracy::HandshakeShibboleth, tracy::HandshakeShibbolethSize);
        send_bytes(&version, sizeof version);
        tracy::HandshakeStatus status;
        tracy::WelcomeMessage welcome;
        receive(&status, sizeof status);
        if (status != tracy::HandshakeWelcome)
            fail("the client refused");
        receive(&welcome, sizeof welcome);
    }

    void read_all() {
        std::vector<char> packed(tracy::LZ4Size), frames(3 * tracy::TargetFrameSize);
        LZ4_streamDecode_t stream{};
        for (size_t at = 0; !ended_ || unanswered_ || !questions_.empty();) {
            tracy::lz4sz_t size;
            receive(&size, sizeof size);
            receive(packed.data(), size);
            int unpacked = LZ4_decompress_safe_continue(&stream, packed.data(), &frames[at], static_cast<int>(size),
                                                        tracy::TargetFrameSize);
            if (unpacked < 0)
                fail("a frame is damaged");
            for (const char *next = &frames[at], *end = next + unpacked; next < end;)
                next = read_item(next);
            at += static_cast<size_t>(unpacked);
            at = at > 2 * tracy::TargetFrameSize ? 0 : at;
            // Few at a time, or both sides could block in writing.
            for (; !questions_.empty() && unanswered_ < 2000; questions_.pop_front(), unanswered_++)
                send_bytes(&questions_.front(), tracy::ServerQueryPacketSize);
            if (!asked_locations_.empty() && ended_ && !unanswered_)
                fail("a source location is missing");
        }
        tracy::ServerQueryPacket last{tracy::ServerQueryTerminate, 0, 0};
        send_bytes(&last, sizeof last);
    }

    void write(std::ostream &out) {
        for (Call &call : calls_) {
            if (call.verb == "begin") {
                const tracy::QueueSourceLocation &where = locations_[call.pointer];
                call.detail = strings_[uint64_t{where.file}] + ":" + std::to_string(where.line) + " " +
                              strings_[uint64_t{where.function}] + " " + color_text(where.r, where.g, where.b);
                call.pointer = where.name;
            }
            out << call.thread << '\t' << call.verb << '\t' << call.id << '\t'
                << (call.pointer ? strings_[call.pointer] : call.name) << '\t' << call.detail << '\n';
        }
    }

private:
    struct Call {
        uint32_t thread;
        std::string verb;
        uint64_t id, pointer; // the pointer stands for the name
        std::string name, detail;
    };

    void send_bytes(const void *bytes, size_t size) const {
        if (send(socket_, bytes, size, MSG_NOSIGNAL) != static_cast<ssize_t>(size))
            fail("the client left");
    }

    void receive(void *bytes, size_t size) const {
        if (recv(socket_, bytes, size, MSG_WAITALL) != static_cast<ssize_t>(size))
            fail("the client left");
    }

    uint64_t ask(tracy::ServerQuery query, uint64_t pointer) {
        if (pointer && asked_.insert(pointer).second) {
            questions_.push_back({query, pointer, 0});
            if (query == tracy::ServerQuerySourceLocation)
                asked_locations_.push_back(pointer);
        }
        return pointer;
    }

    const char *read_item(const char *at) {
        tracy::QueueItem item;
        std::memcpy(&item.hdr, at, sizeof item.hdr);
        size_t fixed = tracy::QueueDataSize[item.hdr.idx];
        std::memcpy(static_cast<void *>(&item), at, fixed);
        QueueType type = item.hdr.type;
        if (type < QueueType::StringData && type != QueueType::SingleStringData &&
            type != QueueType::SecondStringData) {
            follow(item);
            return at + fixed;
        }
        uint16_t size;
        std::memcpy(&size, at + fixed, sizeof size);
        text_.assign(at + fixed + sizeof size, size);
        if (type == QueueType::StringData || type == QueueType::ThreadName || type == QueueType::PlotName ||
            type == QueueType::FrameName) {
            strings_[uint64_t{item.stringTransfer.ptr}] = text_;
            unanswered_--;
        }
        return at + fixed + sizeof size + size;
    }

    void add(const char *verb, uint64_t id, uint64_t pointer, std::string detail = "", const char *name = "") {
        calls_.push_back({thread_, verb, id, pointer, name, std::move(detail)});
    }

    // Tracy's C API sends a zone's id before each event of it. Its C++ API sends none.
    uint32_t zone() {
        return std::exchange(zone_[thread_], 0);
    }

    void follow(const tracy::QueueItem &item) {
        switch (item.hdr.type) {
        case QueueType::ThreadContext:
            thread_ = item.threadCtx.thread;
            break;
        case QueueType::ZoneValidation:
            zone_[thread_] = item.zoneValidation.id;
            break;
        case QueueType::ZoneBegin:
        case QueueType::ZoneBeginCallstack:
            add("begin", zone(), ask(tracy::ServerQuerySourceLocation, item.zoneBegin.srcloc));
            if (item.hdr.type == QueueType::ZoneBeginCallstack)
                add("callstack", 0, 0);
            break;
        case QueueType::ZoneEnd:
            add("end", zone(), 0);
            break;
        case QueueType::ZoneText:
        case QueueType::ZoneName:
            add("data", zone(), 0, text_, item.hdr.type == QueueType::ZoneText ? "text" : "name");
            break;
        case QueueType::ZoneValue:
            add("data", zone(), 0, std::to_string(item.zoneValue.value), "value");
            break;
        case QueueType::ZoneColor:
            add("data", zone(), 0, color_text(item.zoneColor.r, item.zoneColor.g, item.zoneColor.b), "color");
            break;
        case QueueType::SourceLocation:
            locations_[asked_locations_.front()] = item.srcloc;
            asked_locations_.pop_front();
            unanswered_--;
            for (uint64_t pointer : {item.srcloc.name, item.srcloc.function, item.srcloc.file})
                ask(tracy::ServerQueryString, pointer);
            break;
        case QueueType::Terminate:
            ended_ = true;
            for (const auto &[thread, id] : zone_)
                calls_.push_back({thread, "thread", 0, ask(tracy::ServerQueryThreadString, thread), "", ""});
            break;
        default:
            follow_instant(item);
        }
    }

    void follow_instant(const tracy::QueueItem &item) {
        QueueType type = item.hdr.type;
        if (type == QueueType::Message || type == QueueType::MessageColor)
            add("message", type == QueueType::MessageColor, 0, text_);
        else if (type == QueueType::MessageAppInfo)
            add("info", 0, 0, text_);
        else if (type == QueueType::PlotDataDouble)
            add("plot", 0, ask(tracy::ServerQueryPlotName, item.plotDataDouble.name),
                std::to_string(static_cast<int>(item.plotDataDouble.val)));
        else if (type >= QueueType::FrameMarkMsg && type <= QueueType::FrameMarkMsgEnd)
            add(type == QueueType::FrameMarkMsg        ? "frame"
                : type == QueueType::FrameMarkMsgStart ? "start"
                                                       : "stop",
                item.frameMark.name, ask(tracy::ServerQueryFrameName, item.frameMark.name));
        else if (type == QueueType::MemNamePayload)
            pool_ = ask(tracy::ServerQueryString, item.memName.name);
        else if (type == QueueType::MemAllocNamed || type == QueueType::MemAllocCallstackNamed)
            add("alloc", item.memAlloc.ptr, pool_);
        else if (type == QueueType::MemFreeNamed)
            add("free", item.memFree.ptr, pool_);
        else if (type == QueueType::LockName)
            add("lock name", item.lockName.id, 0, text_);
        else if (type == QueueType::LockWait || type == QueueType::LockObtain)
            add(type == QueueType::LockWait ? "wait" : "obtain", item.lockWait.id, 0,
                std::to_string(item.lockWait.thread));
        else if (type == QueueType::LockRelease)
            add("release", item.lockRelease.id, 0);
    }

    int socket_;
    bool ended_ = false;
    unsigned unanswered_ = 0;
    uint32_t thread_ = 0;
    uint64_t pool_ = 0;
    std::string text_;
    std::vector<Call> calls_;
    std::set<uint64_t> asked_;
    std::deque<tracy::ServerQueryPacket> questions_;
    std::deque<uint64_t> asked_locations_;
    std::map<uint32_t, uint32_t> zone_;
    std::map<uint64_t, std::string> strings_;
    std::map<uint64_t, tracy::QueueSourceLocation> locations_;
};

} // namespace

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape)
    pid_t program = argc > 1 ? fork() : -1;
    if (program == 0)
        execvp(argv[1], argv + 1);
    if (program <= 0)
        fail("cannot run the command");
    Capture capture(program);
    capture.read_all();
    std::ofstream out("tracy.calls");
    capture.write(out);
    int status = 0;
    waitpid(program, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
