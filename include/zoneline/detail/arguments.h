/* Turns the macros' arguments into what the functions take: by overloads in C++, by _Generic in C. */
#ifndef ZONELINE_DETAIL_ARGUMENTS_H
#define ZONELINE_DETAIL_ARGUMENTS_H

#include "../functions.h"

#if ZL_I_GNU
#define ZL_I_STRLEN __builtin_strlen
#else
#include <string.h>
#define ZL_I_STRLEN strlen
#endif

ZL_I_INLINE zl_str zl_i_sized(const char *data, size_t size) {
    zl_str text = {data ? data : "", data ? size : 0};
    return text;
}

ZL_I_INLINE const char *zl_i_chars(const char *text) {
    return text;
}

ZL_I_INLINE zl_str zl_i_own_name(void) {
    zl_str none = {ZL_I_NULL, 0};
    return none;
}

/* Clang can warn of every C string, which is what annotations take. */
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wunsafe-buffer-usage"
#endif
ZL_I_INLINE zl_str zl_i_from_chars(const char *text) {
    return zl_i_sized(text, text ? ZL_I_STRLEN(text) : 0);
}
#ifdef __clang__
#pragma clang diagnostic pop
#endif

/* No pragma reaches that warning inside a macro. So the format is checked in a call that is not made. */
#if defined(__clang__) && defined(__cplusplus)
#define ZL_I_TEXTF(...) static_cast<decltype(zl_textf(__VA_ARGS__)) (*)(const char *, ...)>(zl_textf)(__VA_ARGS__)
#else
#define ZL_I_TEXTF(...) zl_textf(__VA_ARGS__)
#endif

ZL_I_INLINE zl_str zl_i_from_str(zl_str text) {
    return zl_i_sized(text.data, text.size);
}

ZL_I_INLINE zl_id zl_i_id128(uint64_t high, uint64_t low) {
    zl_id id = {high, low, {ZL_I_NULL, 0}};
    return id;
}

ZL_I_INLINE zl_id zl_i_id_text(zl_str text) {
    zl_id id = {0, 0, {text.data, text.size}};
    return id;
}

ZL_I_INLINE void zl_i_arg_chars(zl_site *site, zl_str key, const char *value) {
    zl_arg_text(site, key, zl_i_from_chars(value));
}

ZL_I_INLINE zl_id zl_i_no_id(void) {
    return zl_i_id_text(zl_i_sized("", 0));
}

#ifdef __cplusplus
extern "C++" {

/* Many libraries keep their text in another kind of byte. */
template <class Byte>
struct zl_i_byte {};
#define ZL_I_BYTE(byte)            \
    template <>                    \
    struct zl_i_byte<byte> {       \
        using text = const char *; \
    };
ZL_I_BYTE(unsigned char)
ZL_I_BYTE(signed char)
#ifdef __cpp_char8_t
ZL_I_BYTE(char8_t)
#endif

template <class Byte>
ZL_I_INLINE typename zl_i_byte<Byte>::text zl_i_chars(const Byte *text) {
    return reinterpret_cast<const char *>(text);
}

ZL_I_INLINE zl_str zl_i_str(const char *text) {
    return zl_i_from_chars(text);
}

template <class Byte, class = typename zl_i_byte<Byte>::text>
ZL_I_INLINE zl_str zl_i_str(const Byte *text) {
    return zl_i_from_chars(zl_i_chars(text));
}

ZL_I_INLINE zl_str zl_i_str(zl_str text) {
    return zl_i_from_str(text);
}

/* std::string, std::string_view and their like, without their headers. */
/* NOLINTBEGIN(bugprone-suspicious-stringview-data-usage): the size follows */
template <class Text>
ZL_I_INLINE auto zl_i_str(const Text &text) -> decltype(zl_i_sized(zl_i_chars(text.data()), text.size())) {
    return zl_i_sized(zl_i_chars(text.data()), text.size());
}
/* NOLINTEND(bugprone-suspicious-stringview-data-usage) */

template <bool Condition>
struct zl_i_only_if {};
template <>
struct zl_i_only_if<true> {
    using type = int;
};

/* By value, because a reference to a static const member needs its definition, but only when annotations are on. */
template <class To, class From, typename zl_i_only_if<!__is_class(From)>::type = 0>
ZL_I_INLINE To zl_i_number(From value) {
    return static_cast<To>(value);
}

template <class To, class From, typename zl_i_only_if<__is_class(From)>::type = 0>
ZL_I_INLINE To zl_i_number(const From &value) {
    return static_cast<To>(value);
}

template <class Number>
ZL_I_INLINE uint64_t zl_i_address(Number value) {
    return static_cast<uint64_t>(value);
}

template <class Object>
ZL_I_INLINE uint64_t zl_i_address(Object *pointer) {
    return reinterpret_cast<uintptr_t>(pointer);
}

ZL_I_INLINE uint64_t zl_i_address(decltype(nullptr)) {
    return 0;
}

ZL_I_INLINE zl_id zl_i_id(zl_id id) {
    return id;
}

template <class Value>
ZL_I_INLINE zl_id zl_i_id(Value value) {
    return zl_i_id128(0, zl_i_address(value));
}

template <class Text>
ZL_I_INLINE auto zl_i_arg(zl_site *site, zl_str key, const Text &value) -> decltype(void(zl_i_str(value))) {
    zl_arg_text(site, key, zl_i_str(value));
}

template <class Integer>
ZL_I_INLINE void zl_i_arg_number(zl_site *site, zl_str key, Integer value) {
    zl_arg_int(site, key, static_cast<int64_t>(value));
}

#define ZL_I_ARG_OVERLOAD(type, function, stored)                             \
    ZL_I_INLINE void zl_i_arg_number(zl_site *site, zl_str key, type value) { \
        function(site, key, zl_i_number<stored>(value));                      \
    }
ZL_I_ARG_OVERLOAD(unsigned long, zl_arg_uint, uint64_t)
ZL_I_ARG_OVERLOAD(unsigned long long, zl_arg_uint, uint64_t)
ZL_I_ARG_OVERLOAD(float, zl_arg_double, double)
ZL_I_ARG_OVERLOAD(double, zl_arg_double, double)
ZL_I_ARG_OVERLOAD(long double, zl_arg_double, double)

template <class Number, typename zl_i_only_if<!__is_class(Number)>::type = 0>
ZL_I_INLINE auto zl_i_arg(zl_site *site, zl_str key, Number value) -> decltype(void(static_cast<double>(value))) {
    zl_i_arg_number(site, key, value);
}

/* std::atomic and other classes that convert to one kind of number. */
template <class Number, typename zl_i_only_if<__is_class(Number)>::type = 0>
ZL_I_INLINE auto zl_i_arg(zl_site *site, zl_str key, const Number &value)
    -> decltype(void(static_cast<double>(value)), void(+value)) {
    zl_i_arg(site, key, +value);
}

/* A site is set up once, so a domain or colour that is not a constant must not compile. */
template <const zl_domain *Domain, uint32_t Color>
struct zl_i_style {
    static constexpr const zl_domain *domain = Domain;
    static constexpr uint32_t color = Color;
};
}

#define ZL_I_CHARS(pointer) zl_i_chars(pointer)
#define ZL_I_STR(...) zl_i_str(__VA_ARGS__)
#define ZL_I_NUMBER(type, ...) zl_i_number<type>(__VA_ARGS__)
#define ZL_I_ADDRESS(...) zl_i_address(__VA_ARGS__)
#define ZL_I_ID(...) zl_i_id(__VA_ARGS__)
#define ZL_I_ARG(...) zl_i_arg
#define ZL_I_DOMAIN(var) (zl_i_style<&var, 0>::domain) /* NOLINT(bugprone-macro-parentheses) */
#define ZL_I_COLOR(rgb) (zl_i_style<nullptr, (rgb)>::color)

#else

/* Many libraries keep their text in another kind of byte. */
ZL_I_INLINE const char *zl_i_bytes(const void *text) {
    return (const char *)text;
}

ZL_I_INLINE zl_str zl_i_from_bytes(const void *text) {
    return zl_i_from_chars(zl_i_bytes(text));
}

ZL_I_INLINE void zl_i_arg_bytes(zl_site *site, zl_str key, const void *value) {
    zl_arg_text(site, key, zl_i_from_bytes(value));
}

ZL_I_INLINE zl_id zl_i_id_same(zl_id id) {
    return id;
}

ZL_I_INLINE zl_id zl_i_id_number(uint64_t value) {
    return zl_i_id128(0, value);
}

ZL_I_INLINE void zl_i_arg_float(zl_site *site, zl_str key, float value) {
    zl_arg_double(site, key, (double)value);
}

ZL_I_INLINE void zl_i_arg_long_double(zl_site *site, zl_str key, long double value) {
    zl_arg_double(site, key, (double)value);
}

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define ZL_I_FOR_BYTES(function) \
    unsigned char *: function, const unsigned char *: function, signed char *: function, const signed char *: function
/* NOLINTEND(bugprone-macro-parentheses) */
#define ZL_I_CHARS(pointer) _Generic((pointer), ZL_I_FOR_BYTES(zl_i_bytes), default: zl_i_chars)(pointer)
#define ZL_I_STR(...) \
    _Generic((__VA_ARGS__), zl_str: zl_i_from_str, ZL_I_FOR_BYTES(zl_i_from_bytes), default: zl_i_from_chars)(__VA_ARGS__)
#define ZL_I_NUMBER(type, ...) ((type)+(__VA_ARGS__))
#define ZL_I_ADDRESS(...) ((uint64_t)(uintptr_t)(1 ? (__VA_ARGS__) : 0))
/* Every branch must be valid for every type, so the innermost selection keeps a zl_id away from the cast. */
#define ZL_I_ID(...)                                                        \
    _Generic((__VA_ARGS__), zl_id: zl_i_id_same, default: zl_i_id_number)(  \
        _Generic((__VA_ARGS__), zl_id: (__VA_ARGS__),                       \
                 default: ZL_I_ADDRESS(_Generic((__VA_ARGS__), zl_id: 0, default: (__VA_ARGS__)))))
#define ZL_I_ARG(...)                                                                               \
    _Generic((__VA_ARGS__), char *: zl_i_arg_chars, const char *: zl_i_arg_chars, zl_str: zl_arg_text, \
             ZL_I_FOR_BYTES(zl_i_arg_bytes),                                                        \
             float: zl_i_arg_float, double: zl_arg_double, long double: zl_i_arg_long_double,       \
             unsigned long: zl_arg_uint, unsigned long long: zl_arg_uint, default: zl_arg_int)
/* clang-format on */

/* A site is set up once, so a domain or colour that is not a constant must not compile. */
#define ZL_I_DOMAIN(var) _Generic(ZL_I_JOIN(var, _is_a_ZL_DOMAIN), default: &(var))
#if ZL_I_GNU
#define ZL_I_COLOR(rgb) __builtin_choose_expr((rgb) + 1u, rgb, 0)
#else
#define ZL_I_COLOR(rgb) (rgb)
#endif

#endif

#endif
