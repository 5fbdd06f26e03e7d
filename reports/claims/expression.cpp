#include "reports/claims/expression.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>

#include "reports/claims/uncertainty.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

using Term = std::optional<Uncertain>;

bool is_in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.'; }

template <class Operation>
Term combine(const Term& left, const Term& right, Operation operation) {
  return left && right ? Term(operation(*left, *right)) : std::nullopt;
}

// A recursive-descent parser that evaluates as it goes.
class Parser {
 public:
  Parser(const std::string& text, const Lookup& lookup) : text_(text), lookup_(lookup) {}

  Term whole() {
    const Term value = sum();
    if (at_ < text_.size()) fail("an operator");
    return value;
  }

  Reference lone_reference() {
    Reference reference = reference_to(word());
    if (at_ < text_.size()) fail("the end");
    return reference;
  }

 private:
  Term sum() {
    if (++depth_ > 32) fail("less nesting");
    Term value = product();
    while (true) {
      if (take('+')) {
        value = combine(value, product(), std::plus{});
      } else if (take('-')) {
        value = combine(value, product(), std::minus{});
      } else {
        --depth_;
        return value;
      }
    }
  }

  Term product() {
    Term value = operand();
    while (true) {
      if (take('*')) {
        value = combine(value, operand(), std::multiplies{});
      } else if (take('/')) {
        value = combine(value, operand(), std::divides{});
      } else {
        return value;
      }
    }
  }

  Term operand() {
    if (take('(')) {
      const Term value = sum();
      expect(')');
      return value;
    }
    const std::string name = word();
    if (const auto number = parse_number(name)) return Uncertain(*number);
    if ((name == "min" || name == "max") && take('(')) return extreme(name == "min");
    if ((name != "mean" && name != "stdev") || !take('(')) return look_up(reference_to(name));
    Reference reference = reference_to(word());
    reference.statistic = name;
    expect(')');
    return look_up(reference);
  }

  [[nodiscard]] Term look_up(const Reference& reference) const {
    const std::optional<Estimate> measured = lookup_(reference);
    if (!measured) return std::nullopt;
    return Uncertain(*measured, to_string(reference), reference.case_name + '@' + reference.size);
  }

  Reference reference_to(const std::string& case_name) {
    expect('@');
    Reference reference{.case_name = case_name, .size = word()};
    expect('[');
    for (bool more = true; more; more = take('+')) reference.quantities.push_back(word());
    if (take('-')) reference.without = word();
    expect(']');
    return reference;
  }

  Term extreme(bool least) {
    const std::size_t start = at_;
    Term value = sum();
    while (take(',')) {
      const Term next = sum();
      const std::string name = (least ? "min(" : "max(") + text_.substr(start, at_ - start);
      value = combine(value, next, [&](const Uncertain& left, const Uncertain& right) {
        return Uncertain::extreme(least, left, right, name);
      });
    }
    expect(')');
    return value;
  }

  std::string word() {
    skip_spaces();
    const std::size_t start = at_;
    while (is_in_word(text_[at_])) ++at_;
    if (at_ == start) fail("a name or a number");
    return text_.substr(start, at_ - start);
  }

  void skip_spaces() {
    while (text_[at_] == ' ') ++at_;
  }

  bool take(char symbol) {
    skip_spaces();
    if (text_[at_] != symbol) return false;
    ++at_;
    return true;
  }

  void expect(char symbol) {
    if (!take(symbol)) fail(fmt::format("'{}'", symbol));
  }

  [[noreturn]] void fail(const std::string& wanted) const {
    throw InputError(fmt::format("expected {} at character {} of '{}'", wanted, at_ + 1, text_));
  }

  const std::string& text_;
  const Lookup& lookup_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

std::string to_string(const Reference& reference) {
  const std::string plain =
      fmt::format("{}@{}[{}{}]", reference.case_name, reference.size, fmt::join(reference.quantities, "+"),
                  reference.without.empty() ? "" : "-" + reference.without);
  return reference.statistic.empty() ? plain : reference.statistic + "(" + plain + ")";
}

Reference parse_reference(const std::string& text) { return Parser(text, {}).lone_reference(); }

std::vector<Reference> references_in(const std::string& expression) {
  std::vector<Reference> references;
  evaluate(expression, [&](const Reference& reference) {
    references.push_back(reference);
    return std::nullopt;
  });
  return references;
}

std::string with_key(const std::string& pattern, const std::string& key) {
  std::string filled;
  for (const char c : pattern) filled += c == '$' ? key : std::string(1, c);
  return filled;
}

std::string with_case_renamed(std::string expression, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = expression.find(from + '@', at)) != std::string::npos;) {
    const bool is_whole_name = at == 0 || !is_in_word(expression[at - 1]);
    if (is_whole_name) expression.replace(at, from.size(), to);
    at += (is_whole_name ? to : from).size() + 1;
  }
  return expression;
}

std::optional<Estimate> evaluate(const std::string& expression, const Lookup& lookup) {
  const Term value = Parser(expression, lookup).whole();
  return value ? std::optional(value->estimate()) : std::nullopt;
}

}  // namespace reprise
