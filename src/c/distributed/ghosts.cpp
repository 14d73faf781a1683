// A plan's ghosts, and the exchanges over them.

#include "../../core/device_memory.hpp"
#include "arguments.hpp"
#include "collective.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
struct vicinal_exchange {
  virtual ~vicinal_exchange() = default;

  std::int32_t device = VICINAL_HOST;
};

namespace vicinal::c {
namespace {

template <class Exec>
struct ExchangeHolder : vicinal_exchange {
  ExchangeHolder(std::int32_t its_device, GhostExchange<Exec> made) : exchange(std::move(made)) { device = its_device; }

  GhostExchange<Exec> exchange;
};

template <class Exec, class T>
auto sum_of() {
  return detail::summed_field_of<Exec>(detail::UnmanagedView<Exec, T*>()).add_ghost_values;
}

/// Gives each array whose values can be added its kernel for a reverse sum.
template <class Exec>
void add_sums(ExchangedArrays& arrays) {
  for (detail::Field& field : arrays.fields) {
    switch (field.view.storage) {
      case detail::Storage::float32: field.add_ghost_values = sum_of<Exec, float>(); break;
      case detail::Storage::float64: field.add_ghost_values = sum_of<Exec, double>(); break;
      case detail::Storage::int32: field.add_ghost_values = sum_of<Exec, std::int32_t>(); break;
      case detail::Storage::int64: field.add_ghost_values = sum_of<Exec, std::int64_t>(); break;
      default: break;
    }
  }
}

void check_sums(const ExchangedArrays& arrays) {
  using enum detail::Storage;
  for (std::size_t k = 0; k < arrays.fields.size(); ++k) {
    const detail::Storage type = arrays.fields[k].view.storage;
    if (type == float32 || type == float64 || type == int32 || type == int64) continue;
    detail::refuse("arrays[", k, "] has no sum; give it the type float32, float64, int32 or int64");
  }
}

struct PartnerRows : CollectiveArguments {
  void drop_required_array() { partners = {}; }

  IntegersIn partners;
  IntegersOut rows;
};

/// Runs call(exec, ghosts, arguments) as collectively() does.
template <class Arguments, class Read, class Call>
vicinal_result on_ghosts(const vicinal_queue* queue, vicinal_plan* plan, const Read& read, const Call& call) {
  return on_rank_plan(plan, [&]<class Exec>(RankHolder<Exec>& holder) {
    const Ghosts<Exec> ghosts = holder.ghosts();
    collectively<Arguments>(queue, holder, read,
                            [&](const Exec& exec, Arguments& given) { call(exec, ghosts, given); });
  });
}

/// Runs work(exec, exchange).
template <class Work>
vicinal_result on_exchange(const vicinal_queue* queue, vicinal_exchange* exchange, const Work& work) {
  return guarded_for_room([&] {
    check_queue(queue);
    if (required(exchange, "exchange").device != queue->device) {
      detail::refuse("queue is on another device than the one that the exchange was made on");
    }
    const detail::UseDevice<> current(queue->device);
    std::visit(
        [&]<class Exec>(const Exec& exec) { work(exec, static_cast<ExchangeHolder<Exec>*>(exchange)->exchange); },
        queue->exec);
  });
}

}  // namespace
}  // namespace vicinal::c

using namespace vicinal;

vicinal_result vicinal_ghosts_count(const vicinal_plan* plan, int64_t* count) {
  return c::on_rank_plan(plan, [&](const auto& holder) { c::required(count, "count") = holder.ghosts().count(); });
}

vicinal_result vicinal_ghosts_points(const vicinal_plan* plan, vicinal_points* points) {
  return c::on_rank_plan(plan, [&](const auto& holder) {
    vicinal_points result = c::read_struct(points, "points");
    if (result.struct_size < sizeof(result))
      detail::refuse("points comes from an older vicinal.h; compile against this one");
    const Points p = holder.ghosts().points();
    using c::c_array_of;
    *points = {result.struct_size,
               c_array_of(p.positions.array),
               c_array_of(p.count.array),
               c_array_of(p.owned.array),
               {},
               {},
               c_array_of(p.images.array),
               c_array_of(p.ids.array),
               c_array_of(p.types.array),
               c_array_of(p.radii.array),
               p.ghost_width,
               p.half_rule == HalfRule::balanced ? 1 : 0};
  });
}

vicinal_result vicinal_ghosts_images(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_array* images) {
  return c::on_rank_plan(plan, [&]<class Exec>(c::RankHolder<Exec>& holder) {
    c::check_queue(queue);
    c::check_plan(*queue, plan, plan->kind);
    const Exec& exec = std::get<Exec>(queue->exec);
    const Ghosts<Exec> ghosts = holder.ghosts();
    const IntegersOut to = c::Arrays(plan->device != VICINAL_HOST)(c::required(images, "images"), "images");
    detail::check_required(detail::device_of(exec), "images", to.array, {detail::any_extent, 3}, "(at least count, 3)");
    const bool has_gaps = to.array.stride(1) != 1 || (to.array.extent[0] > 1 && to.array.stride(0) != 3);
    if (to.array.extent[0] < ghosts.count() || to.array.wide() || (has_gaps && ghosts.count() > 0)) {
      detail::refuse("images must have the type int32, at least ", ghosts.count(), " rows, and no gaps");
    }
    using Memory = typename Exec::memory_space;
    detail::copy_values<Memory, Memory>(exec, reinterpret_cast<std::int32_t*>(to.array.data), ghosts.images().data(),
                                        3 * ghosts.count());
  });
}

vicinal_result vicinal_ghosts_forward(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_array arrays[],
                                      int32_t count) {
  const auto read = [&](const c::Arrays& in, c::ExchangedArrays& given) { given.read(in, arrays, count); };
  const auto call = [](const auto& exec, const auto& ghosts, const c::ExchangedArrays& given) {
    ghosts.forward(exec, detail::Fields(given.fields));
  };
  return c::on_ghosts<c::ExchangedArrays>(queue, plan, read, call);
}

vicinal_result vicinal_ghosts_reverse(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_array arrays[],
                                      int32_t count) {
  const auto read = [&](const c::Arrays& in, c::ExchangedArrays& given) {
    given.read(in, arrays, count);
    c::check_sums(given);
  };
  const auto call = []<class Exec>(const Exec& exec, const auto& ghosts, c::ExchangedArrays& given) {
    c::add_sums<Exec>(given);
    ghosts.reverse(exec, detail::Fields(given.fields));
  };
  return c::on_ghosts<c::ExchangedArrays>(queue, plan, read, call);
}

vicinal_result vicinal_ghosts_find_rows(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_array* partners,
                                        const vicinal_array* rows) {
  const auto read = [&](const c::Arrays& in, c::PartnerRows& given) {
    given = {{}, in(c::required(partners, "partners"), "partners"), in(c::required(rows, "rows"), "rows")};
  };
  const auto call = [](const auto& exec, const auto& ghosts, const c::PartnerRows& given) {
    ghosts.find_rows(exec, given.partners, given.rows);
  };
  return c::on_ghosts<c::PartnerRows>(queue, plan, read, call);
}

vicinal_result vicinal_exchange_create(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_array arrays[],
                                       int32_t count, vicinal_exchange** exchange) {
  if (exchange != nullptr) *exchange = nullptr;
  const auto read = [&](const c::Arrays& in, c::ExchangedArrays& given) {
    c::required(exchange, "exchange");
    given.read(in, arrays, count);
  };
  const auto call = [&]<class Exec>(const Exec& exec, const auto& ghosts, c::ExchangedArrays& given) {
    c::add_sums<Exec>(given);
    GhostExchange<Exec> made(exec, ghosts, detail::Fields(given.fields));
    *exchange = new c::ExchangeHolder<Exec>(plan->device, std::move(made));
  };
  return c::on_ghosts<c::ExchangedArrays>(queue, plan, read, call);
}

vicinal_result vicinal_exchange_begin_forward(const vicinal_queue* queue, vicinal_exchange* exchange) {
  return c::on_exchange(queue, exchange, [](const auto& exec, auto& bound) { bound.begin_forward(exec); });
}

vicinal_result vicinal_exchange_begin_reverse(const vicinal_queue* queue, vicinal_exchange* exchange) {
  return c::on_exchange(queue, exchange, [](const auto& exec, auto& bound) { bound.begin_reverse(exec); });
}

vicinal_result vicinal_exchange_finish(const vicinal_queue* queue, vicinal_exchange* exchange) {
  return c::on_exchange(queue, exchange, [](const auto& exec, auto& bound) { bound.finish(exec); });
}

void vicinal_exchange_destroy(vicinal_exchange* exchange) {
  if (!Kokkos::is_finalized()) delete exchange;
}
