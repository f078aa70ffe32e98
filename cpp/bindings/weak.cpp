#include "rows/weak.hpp"

#include "bindings/rows.hpp"

namespace fastsindy::bindings {
namespace {

// Reads the attributes of a `WeakForm`.
WeakSettings weak_settings_of(py::handle form) {
  const auto [half_width, degree] = form.attr("stencil").cast<std::pair<Index, Index>>();
  const auto vector = [&](const char* name) -> Vector {
    const auto values = form.attr(name).cast<std::vector<double>>();
    return Vector::Map(values.data(), std::ssize(values));
  };
  WeakSettings settings{.order = form.attr("order").cast<int>(),
                        .stencil = stencil_of(half_width, degree),
                        .half_width = form.attr("half_width").cast<double>(),
                        .step = form.attr("step").cast<double>(),
                        .widest = form.attr("widest").cast<Index>(),
                        .usual = form.attr("usual").cast<double>(),
                        .desired = form.attr("desired").cast<double>(),
                        .centre = vector("centre"),
                        .spread = vector("spread"),
                        .roughness = form.attr("roughness").cast<double>(),
                        .noise = vector("noise")};
  if (!(settings.half_width >= 1 && settings.usual >= 1 && settings.desired >= 0 && settings.step > 0 &&
        std::isfinite(settings.half_width * settings.step))) {
    throw py::value_error("a window needs a positive width");
  }
  return settings;
}

}  // namespace

void register_weak(py::module_& module) {
  module.def(
      "weak_rows",
      [](const Program& program, const py::sequence& segments, py::handle form,
         bool noise_only) -> std::unique_ptr<Rows> {
        return std::make_unique<WeakRows>(program, segments_of(segments), weak_settings_of(form), noise_only);
      },
      py::keep_alive<0, 1>(), py::keep_alive<0, 2>());
  module.def("room_for_windows", &room_for_windows);
  module.def("independent_windows", [](const py::sequence& segments, py::handle form) {
    return independent_windows(segments_of(segments), weak_settings_of(form));
  });
}

}  // namespace fastsindy::bindings
