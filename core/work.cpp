#include "core/work.hpp"

namespace vkdyno::core {

void describe(Codec& codec, Work& work) {
  codec.type("Work", "name");
  codec.required("name", work.name,
                 "A suite (`quick`), a glob (`alu/*`), or a name, with optional parameters "
                 "(`alu/fma{type=f32}`).",
                 {.min_length = 1, .max_length = 1024});
  codec.sparse("params", work.params, "A value for each parameter, or a list of them to sweep.",
               {.min_items = 1, .max_items = max_cases, .single_ok = true});
}

}  // namespace vkdyno::core
