// Pulls the parts of one JSON text in the order that its caller expects them, with no tree in between.
// Numbers are exact and strings are valid UTF-8. Faults throw a DecodeError that says where they lie.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/value/value.hpp"
#include "proto/messages/decode_budget.hpp"
#include "proto/messages/request_rules.hpp"
#include "proto/messages/value_maker.hpp"

namespace brainyard::json {

// Bit n is set for field n of a list of names.
using FieldSet = std::uint32_t;

template <class... Field>
constexpr FieldSet field_set(Field... fields) {
  return (FieldSet{0} | ... | (FieldSet{1} << static_cast<unsigned>(fields)));
}

class Reader {
 public:
  // Its values may be views into the store, or without one, into the reader's own.
  Reader(std::string_view text, std::uint64_t value_depth, DecodeBudget* budget = nullptr,
         ValueStore* store = nullptr)
      : begin_(text.data()),
        at_(begin_),
        end_(begin_ + text.size()),
        value_depth_(value_depth),
        budget_(budget ? *budget : endless_),
        maker_(text, store ? *store : own_store_, budget_) {}
  Reader(const Reader&) = delete;

  DecodeBudget& budget() { return budget_; }

  // The first character of the next token, or 0 at the end.
  [[gnu::always_inline]] char peek() {
    if (at_ != end_ && *at_ > ' ') return *at_;
    return peek_past_blanks();
  }

  // Calls read() at each item of a list.
  template <class Read>
  void each_item(Read&& read) {
    if (!open('[', ']')) return;
    do {
      read();
    } while (more(']'));
  }

  // Calls read(key) at each value of an object. The key lasts until the next string is read.
  template <class Read>
  void each_member(Read&& read) {
    if (!open('{', '}')) return;
    do {
      read(key());
    } while (more('}'));
  }

  // Calls read(field) at each value of an object whose keys must all be among `names`, each at most once.
  // A null stands for a field left out. Returns the fields that were read.
  template <class Field, class Read>
  FieldSet each_field(std::span<const std::string_view> names, Read&& read) {
    FieldSet named = 0, given = 0;
    each_member([&](std::string_view name) {
      const unsigned index = find_field(names, name, named);
      named |= field_set(index);
      if (skip_null()) return;
      given |= field_set(index);
      read(static_cast<Field>(index));
    });
    return given;
  }
  // After each_field.
  void require(FieldSet given, FieldSet needed, std::span<const std::string_view> names) const {
    if (needed & ~given) fail_missing(needed & ~given, names);
  }

  // The steps of each_item and each_member. open() is false for an empty list or object, of either kind:
  // Lua and PHP cannot tell the two apart.
  bool open(char opener, char closer);
  std::string_view key();
  [[gnu::always_inline]] bool more(char closer) {
    const char next = peek();
    if (next != ',' && next != closer) fail_separator(closer);
    ++at_;
    return next == ',';
  }

  std::string_view string();  // Lasts until the next string is read.
  bool boolean();
  double number();
  std::uint64_t whole_number();
  std::uint64_t id();  // A whole number, or one in a string.
  Value value() { return nested_value(value_depth_); }
  // A copy, which needs no store.
  Value owned_value() {
    Value view = value();
    return std::as_const(view);
  }
  // Null if it is empty. The list itself does not count as a level of nesting.
  Value list_of_values();
  // Each appends a list's items.
  void ids(std::vector<std::uint64_t>& out);
  void values(std::vector<Value>& out);

  bool skip_null();
  // Passes a value of any depth, and checks no more than that it ends.
  void skip();
  void expect_end();

  // Puts the path to the place that was reached, such as spawn[2].vars, before the problem.
  [[noreturn]] void fail(std::string_view problem, RefusalCode code = RefusalCode::kBadMessage) const;

 private:
  char peek_past_blanks();
  bool skip_word(std::string_view word);
  void skip_string();
  std::string_view string_with_escapes(const char* start);
  void append_escape();
  std::uint32_t hex_code_unit();
  Value any_number();
  Value medium_number();
  Value large_id_or_long_number();
  Value long_number();
  std::uint64_t short_digits(std::uint64_t (Reader::*otherwise)());
  std::uint64_t long_whole_number();
  std::uint64_t long_id();
  Value nested_value(std::uint64_t depth_left);
  unsigned find_field(std::span<const std::string_view> names, std::string_view name, FieldSet named) const;
  std::string path() const;
  [[noreturn]] void fail_syntax(std::string_view expected) const;
  [[noreturn]] void fail_type(std::string_view expected);
  [[noreturn]] void fail_separator(char closer) const;
  [[noreturn]] void fail_missing(FieldSet missing, std::span<const std::string_view> names) const;

  const char* begin_;
  const char* at_;
  const char* end_;
  std::uint64_t value_depth_;
  DecodeBudget endless_;
  DecodeBudget& budget_;
  ValueStore own_store_;
  ValueMaker maker_;
  std::string unescaped_;
};

// `; did you mean "set"?`, or if no name is near, `; the choices are ...`.
std::string suggest(std::string_view name, std::span<const std::string_view> choices);

}  // namespace brainyard::json
