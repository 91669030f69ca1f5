/* Plain ITT, with no Zoneline in it unless ZONELINE_ENABLE is defined. The argument chooses what it does. */
#include <ittnotify.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zoneline/zoneline.h>

#define TEXT(text) __itt_string_handle_create(text)

static __itt_domain *domain;

static void begin(const char *name) {
    __itt_task_begin(domain, __itt_null, __itt_null, TEXT(name));
}

static void task(const char *name) {
    begin(name);
    __itt_task_end(domain);
}

static void *worker(void *unused) {
    __itt_thread_set_name("worker");
    __itt_task_end_overlapped(domain, __itt_id_make(domain, 1));
    task("on the worker");
    __itt_thread_ignore();
    task("ignored");
    return unused;
}

static void tasks(void) {
    ZL_ZONE("own");
    __itt_domain *late = (task("first"), __itt_domain_create("late"));
    __itt_string_handle *same = TEXT("same");
    for (int i = 0; i < 1000; i++) {
        __itt_task_begin(domain, __itt_null, __itt_null, same);
        __itt_task_begin(late, __itt_null, __itt_null, same);
        __itt_task_end(domain);
        __itt_task_end(late);
    }
    __itt_task_begin_overlapped(domain, __itt_id_make(domain, 1), __itt_null, TEXT("overlapped"));
    __itt_region_begin(domain, __itt_id_make(domain, 1), __itt_null, TEXT("region"));
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
    __itt_region_end(domain, __itt_id_make(domain, 1));
    __itt_marker(domain, __itt_null, TEXT("marker"), __itt_scope_global);
    __itt_event event = __itt_event_create("event, cut", 5);
    __itt_event_start(event);
    __itt_event_end(event);
    __itt_task_begin_fn(domain, __itt_null, __itt_null, (void *)usleep);
    __itt_task_end(domain);
}

/* The first event of all is a frame. */
static void frames(void) {
    __itt_frame_begin_v3(domain, NULL);
    usleep(2000);
    __itt_frame_begin_v3(domain, NULL);
    __itt_frame_end_v3(domain, NULL);
    __itt_frame_end_v3(domain, NULL);
    __itt_timestamp began = __itt_get_timestamp();
    usleep(3000);
    const __itt_domain *submitted = __itt_domain_create("submitted");
    if (submitted)
        __itt_frame_submit_v3(submitted, NULL, began, began + 1234567);
}

static void data(void) {
    __itt_counter early = __itt_counter_create("count", "early");
    __itt_counter real = __itt_counter_create_typed("real", "early", __itt_metadata_float);
    __itt_id producer = __itt_id_make(domain, 7);
    __itt_task_begin(domain, producer, __itt_null, TEXT("producer"));
    __itt_metadata_add(domain, __itt_null, TEXT("size"), __itt_metadata_s16, 2, ((short[]){-3, 4}));
    __itt_metadata_str_add(domain, producer, TEXT("path"), "a/b, cut", 3);
    __itt_task_end(domain);
    begin("consumer");
    __itt_relation_add_to_current(domain, __itt_relation_is_dependent_on, producer);
    __itt_task_end(domain);

    __itt_counter_inc_delta(early, 10);
    __itt_counter_dec(__itt_counter_create("count", "early"));
    __itt_counter_inc_v3(domain, TEXT("count"));
    __itt_counter_set_value(real, &(float){2.5f});

    static char lock, blocks[2];
    __itt_sync_create(&lock, "mutex", "the lock", 0);
    __itt_sync_prepare(&lock);
    __itt_sync_acquired(&lock);
    __itt_sync_releasing(&lock);
    __itt_sync_destroy(&lock);

    __itt_heap_function allocate = __itt_heap_function_create("allocate", "pool");
    void *block = &blocks[0], *moved = &blocks[1];
    __itt_heap_allocate_end(allocate, &block, 100, 0);
    __itt_heap_reallocate_end(allocate, block, &moved, 300, 0);
    __itt_heap_free_begin(__itt_heap_function_create("release", "pool"), moved);
}

static void pauses(void) {
    begin("around");
    __itt_pause();
    task("paused");
    begin("begun while paused");
    __itt_resume();
    task("resumed");
    __itt_task_end(domain);
    __itt_task_end(domain);
    __itt_detach();
    __itt_resume();
    task("detached");
}

static void family(void) {
    task("before");
    pid_t child = fork();
    __itt_task_begin_overlapped(domain, __itt_id_make(domain, 1), __itt_null, TEXT("in both"));
    __itt_task_end_overlapped(domain, __itt_id_make(domain, 1));
    if (child)
        waitpid(child, NULL, 0);
}

int main(int count, char **arguments) {
    const char *what = count > 1 ? arguments[1] : "tasks";
    domain = __itt_domain_create("early");
    if (strcmp(what, "tasks") == 0)
        tasks();
    else if (strcmp(what, "frames") == 0)
        frames();
    else if (strcmp(what, "data") == 0)
        data();
    else if (strcmp(what, "pauses") == 0)
        pauses();
    else
        family();
    return 0;
}
