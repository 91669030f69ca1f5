"""One use of every public macro, and the sources that the header tests make from them.

In a use, $name, $domain and $color stand for constants. Each other $kind stands for a variable of its own.
"""

import itertools
import re
from string import Template

import support

VARIABLES = {
    "text": ("const char *", "some_text"),
    "int": ("int ", "some_int"),
    "size": ("size_t ", "some_size"),
    "real": ("float ", "some_real"),
    "pointer": ("const int *", "&some_int"),
    "range": ("zl_range ", "some_range"),
    "task": ("zl_task ", "some_task"),
    "id": ("zl_id ", "some_id"),
}


def _forms(macro, more="", result=""):
    arguments = {
        "": "$name",
        "_IN": "$domain, $name",
        "_EX": "$domain, $color, $name",
        "_DYN": "$text",
        "_DYN_EX": "$domain, $color, $text",
    }
    return [f"{result}ZL_{macro}{suffix}({first}{more})" for suffix, first in arguments.items()]


def _each(macros, arguments):
    return [f"ZL_{macro}({arguments})" for macro in macros.split()]


_LOCKING = "LOCK_WAIT LOCK_ACQUIRED LOCK_RELEASED LOCK_WAIT_SHARED LOCK_ACQUIRED_SHARED LOCK_RELEASED_SHARED"

# By the class that ZONELINE_NO_<CLASS> compiles out. Those under None belong to no class.
CLASSES = {
    "ZONES": _forms("ZONE")
    + _forms("BEGIN")
    + _forms("NEXT")
    + ["ZL_FUNCTION()", "ZL_FUNCTION_IN($domain)", "ZL_FUNCTION_EX($domain, $color)", "ZL_END()"],
    "DATA": _each("VALUE COLOR", "$int")
    + [f"ZL_ARG($name, ${kind})" for kind in ("int", "size", "real", "text")]
    + ["ZL_TEXT($text)", "ZL_TEXT(ZL_STR($text, $size))", 'ZL_TEXTF("%s%d", $text, $int)', "ZL_ARG_DYN($text, $int)"],
    "RANGES": _forms("RANGE_START", result="const zl_range handle = ") + ["ZL_RANGE_END($range)"],
    "MARKS": _forms("MARK"),
    "FRAMES": _forms("FRAME"),
    "PLOTS": _forms("PLOT", ", $real") + ["ZL_PLOT($name, $size)"],
    "MESSAGES": [
        "ZL_MESSAGE($text)",
        "ZL_MESSAGE_IN($domain, $text)",
        "ZL_LOG($int, $text)",
        "ZL_MESSAGE_EX($domain, $int, ZL_WARNING, $text)",
    ],
    "TASKS": _forms("TASK_CREATE", result="const zl_task handle = ")
    + _forms("TASK_STAGE", result="const zl_task handle = ")
    + _each("TASK_READY TASK_ENTER TASK_YIELD TASK_WAKE TASK_FINISH", "$task")
    + _each("TASK_SUSPEND_DYN TASK_RENAME", "$task, $text")
    + _each("TASK_NAMING EXECUTOR_NAME", "$text")
    + _each("WORKER_SLEEP WORKER_WAKE", "")
    + ["ZL_TASK_SUSPEND($task, $name)", "ZL_TASK_STOLEN($task, $int)", "const zl_task handle = ZL_TASK_CURRENT()"]
    + ["ZL_SAMPLE_TASKS($int)", "ZL_FULFIL($pointer, $int)", "ZL_AWAITED($id)"],
    "FLOWS": [f"ZL_FLOW({id})" for id in ("$int", "$size", "ZL_ID($pointer)", "ZL_ID128($int, $size)")]
    + ["ZL_SEND(ZL_ID_STR($text), $int)", "ZL_RECEIVE($id)"],
    "LOCKS": _each(_LOCKING, "$pointer")
    + _each("LOCK_TRY LOCK_TRY_SHARED", "$pointer, $int")
    + ["ZL_LOCK_NAME($pointer, $text)"],
    "MEMORY": [
        "ZL_ALLOC($pointer, $size)",
        "ZL_FREE($pointer)",
        "ZL_POOL_ALLOC($name, $pointer, $int)",
        "ZL_POOL_FREE($name, $pointer)",
        "ZL_POOL_ALLOC_DYN($text, $pointer, $size)",
        "ZL_POOL_FREE_DYN($text, $pointer)",
    ],
    None: _each("THREAD_NAME PROCESS_NAME SNAPSHOT BACKENDS", "$text")
    + ["ZL_INFO($name, $text)", "ZL_INFO_DYN($text, $text)", "ZL_DOMAIN_ENABLE($domain, $int)"]
    + ["const zl_str handle = ZL_STR($text, $size)", "const zl_id handle = ZL_ID($int)"]
    + ["const zl_id handle = ZL_ID128($int, $int)", "const zl_id handle = ZL_ID_STR($text)"]
    + _each("THREAD_PREPARE PAUSE RESUME STOP", "")
    + ["ZL_START($text)"],
}
USES = [use for uses in CLASSES.values() for use in uses]

CXX_USES = [
    f"zoneline::{type} object({name}); work(); object.close()"
    for type in ("scope", "range")
    for name in ("$text", "ZL_SITE($name)", "ZL_SITE_IN($domain, $name)", "ZL_SITE_EX($domain, $color, $name)")
] + [
    "const zoneline::domain object($domain); object.mark($text); const auto zone = object.scope($text)",
    "const zoneline::domain object($text); auto range = object.start($text); object.end(range)",
    "struct stand_in { void lock() {} bool try_lock() { return true; } void unlock() {} }; "
    "zoneline::traced_mutex<stand_in> object($name); object.lock(); work(); object.unlock()",
]

NAME = "a name to look for"

_PROLOGUE = f"""
#ifdef __cplusplus
#include <zoneline/zoneline.hpp>
#else
#include <zoneline/zoneline.h>
#endif
extern const char *some_text;
extern int some_int;
extern size_t some_size;
extern float some_real;
extern zl_range some_range;
extern zl_task some_task;
extern zl_id some_id;
void work(void);
"""
_DOMAINS = f'ZL_DOMAIN(some_domain, "{NAME}");\nZL_DOMAIN(unused_domain, "{NAME}");\n'


def public_macros():
    text = "".join(path.read_text() for path in (support.INCLUDE / "zoneline").glob("zoneline.h*"))
    return set(re.findall(r"^#define (ZL_\w+)\(", text, re.M))


def variables_in(use):
    return [kind for kind in re.findall(r"\$(\w+)", use) if kind in VARIABLES]


def function(index, use, annotated=True, argument="{}", **constants):
    """One line that defines use_INDEX. Its variables are set, and then read by nothing but the macro."""
    kinds = variables_in(use)
    numbers = itertools.count()
    use = re.sub(r"\$(%s)\b" % "|".join(VARIABLES), lambda _: argument.format(f"v{next(numbers)}"), use)
    use = Template(use).substitute({"name": f'"{NAME}"', "domain": "some_domain", "color": "0x80ff00", **constants})
    declarations = "".join(f"{VARIABLES[kind][0]}v{n}; " for n, kind in enumerate(kinds))
    assignments = "".join(f"v{n} = {VARIABLES[kind][1]}; " for n, kind in enumerate(kinds))
    if " handle = " in use:
        use = f"{{ {use}; (void)handle; }}"
    else:
        use += ";"
    body = f"{declarations}{assignments}work(); {use} work();" if annotated else "work(); work();"
    return f"void use_{index}(void); void use_{index}(void) {{ {body} }}\n"


def source(uses, annotated=True, **options):
    functions = "".join(function(index, use, annotated, **options) for index, use in enumerate(uses))
    return _PROLOGUE + (_DOMAINS if annotated else "") + functions


def counting_program(uses):
    """A program that prints, for each use, how many arguments it evaluated."""
    calls = "".join(f'evaluated = 0; use_{index}(); printf("%d\\n", evaluated);\n' for index in range(len(uses)))
    return f"""
        #include <stdio.h>
        static int evaluated;
        static void count(void) {{ evaluated++; }}
        {source(uses, argument="(count(), {})")}
        const char *some_text = "text";
        int some_int = 1;
        size_t some_size = 2;
        float some_real = 3;
        zl_range some_range;
        zl_task some_task;
        zl_id some_id;
        void work(void) {{}}
        int main(void) {{ {calls} }}
    """
