// Implements Mustache's variables and sections, since no template library is in both Debian 12 and
// conda-forge.
#include "reports/render/templates.hpp"

#include <fmt/format.h>

#include <bit>

#include "harness/results/json.hpp"
#include "reports/common/one_line.hpp"

namespace reprise {
namespace {

// Bytes that are not UTF-8 are replaced, and control characters become spaces.
std::string printable(const std::string& text) {
  const auto is_ascii = [](unsigned char c) { return c < 0x80; };
  return on_one_line(
      std::ranges::all_of(text, is_ascii) ? text : parse_json(to_text(text), "text").get<std::string>());
}

std::string for_markup(const std::string& text) {
  std::string escaped;
  for (const char c : printable(text))
    escaped += std::string_view("&<>\"'").find(c) != std::string_view::npos ? fmt::format("&#{};", int{c})
                                                                            : std::string(1, c);
  return escaped;
}

// LaTeX stops at a character that its fonts lack, so those past Latin-1 are given by number.
std::string for_latex(const std::string& text) {
  const std::string clean = printable(text);
  std::string escaped;
  for (std::size_t k = 0; k < clean.size();) {
    const auto lead = static_cast<unsigned char>(clean[k]);
    const std::size_t length = std::max(std::countl_one(lead), 1);
    unsigned code = length == 1 ? lead : lead & (0x7fU >> length);
    for (std::size_t n = 1; n < length; ++n)
      code = code << 6U | (static_cast<unsigned char>(clean[k + n]) & 0x3fU);
    if (code > 0xff) {
      escaped += fmt::format("(U+{:04X})", code);
    } else if (length == 1 &&
               std::string_view("\\{}$&#%_^~<>|\"[]*`").find(clean[k]) != std::string_view::npos) {
      escaped += fmt::format("\\symbol{{{}}}", code);
    } else {
      escaped += code == '-' ? "-{}" : clean.substr(k, length);  // Two hyphens would be a dash.
    }
    k += length;
  }
  return escaped;
}

struct Language {
  std::string_view open;
  std::string_view close;
  std::string (*escape)(const std::string&);
};

class Filler {
 public:
  Filler(const Language& language, const Json& values) : language_(language), contexts_{&values} {}

  // Reads up to the end of the section that `rest` is in, and returns what follows it.
  std::string_view fill(std::string_view rest, bool is_shown) {
    while (true) {
      const std::size_t start = rest.find(language_.open);
      if (is_shown) text += rest.substr(0, start);
      if (start == std::string_view::npos) return {};
      rest.remove_prefix(start + language_.open.size());
      const std::string_view tag = rest.substr(0, rest.find(language_.close));
      rest = rest.substr(tag.size() + language_.close.size());
      if (tag[0] == '/') return rest;
      if (tag[0] == '#' || tag[0] == '^') {
        rest = fill_section(rest, is_shown ? find(tag.substr(1)) : nullptr, is_shown && tag[0] == '^');
      } else if (const Json* const value = is_shown ? find(tag.substr(tag[0] == '&' ? 1 : 0)) : nullptr) {
        const std::string plain = value->is_string() ? value->get<std::string>() : to_compact_text(*value);
        text += tag[0] == '&' ? plain : language_.escape(plain);
      }
    }
  }

  std::string text;

 private:
  // Looks a name up from the innermost section outwards. Returns null if its value is missing, false or
  // empty.
  [[nodiscard]] const Json* find(std::string_view name) const {
    const auto holder = std::ranges::find_if(contexts_.rbegin(), contexts_.rend(), [&](const Json* one) {
      return name == "." || one->contains(name);
    });
    if (holder == contexts_.rend()) return nullptr;
    const Json& value = name == "." ? **holder : (*holder)->at(name);
    const bool is_blank =
        value.is_string() ? value.get_ref<const std::string&>().empty() : value.empty() || value == false;
    return is_blank ? nullptr : &value;
  }

  std::string_view fill_section(std::string_view body, const Json* value, bool is_inverted) {
    if (value == nullptr || is_inverted) return fill(body, is_inverted && value == nullptr);
    std::string_view after;
    for (std::size_t k = 0; k < (value->is_array() ? value->size() : 1); ++k) {
      contexts_.push_back(value->is_array() ? &(*value)[k] : value);
      after = fill(body, /*is_shown=*/true);
      contexts_.pop_back();
    }
    return after;
  }

  Language language_;
  std::vector<const Json*> contexts_;
};

}  // namespace

std::string fill_template(const std::string& name, const Json& values) {
  Filler filler(name.ends_with(".tex") ? Language{.open = "<<", .close = ">>", .escape = for_latex}
                                       : Language{.open = "{{", .close = "}}", .escape = for_markup},
                values);
  filler.fill(embedded_page_file(name), /*is_shown=*/true);
  return std::move(filler.text);
}

}  // namespace reprise
