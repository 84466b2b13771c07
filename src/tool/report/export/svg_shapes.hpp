// The few pieces of SVG that the figures are made of.
#pragma once

#include <string>
#include <string_view>

#include "report/caption.hpp"
#include "text/number.hpp"

namespace joules::report::svg {

inline constexpr const char* dark_ink = "#1d2026";
inline constexpr const char* grey = "#dcdfe4";

inline std::string px(double value) { return text::fixed(value, 2); }

inline std::string rectangle(double x, double y, double width, double height, const char* fill) {
  return "<rect x=\"" + px(x) + "\" y=\"" + px(y) + "\" width=\"" + px(width) + "\" height=\"" + px(height) +
         "\" fill=\"" + fill + "\"/>";
}

inline std::string label(double x, double y, std::string_view words, const char* ink,
                         const char* attributes = "") {
  return "<text x=\"" + px(x) + "\" y=\"" + px(y) + "\" fill=\"" + ink + "\"" + attributes + ">" +
         markup_text(words) + "</text>";
}

/// The body goes on a white ground.
inline std::string document(double width, double height, const std::string& font, const std::string& body) {
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"" +
         px(width) + "\" height=\"" + px(height) + "\" viewBox=\"0 0 " + px(width) + " " + px(height) +
         "\" font-family=\"" + font + "\" font-size=\"12\">\n" + rectangle(0, 0, width, height, "#fff") +
         body + "</svg>\n";
}

}  // namespace joules::report::svg
