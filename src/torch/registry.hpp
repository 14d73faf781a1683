#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>

#include "../pools/queues.hpp"
#include "tensor.hpp"

// Makes operators of plain functions. A function takes the arguments of its schema in order, as Tensor, std::int64_t,
// double, bool, an std::optional of one of those, or a struct of several. It returns Results.
namespace vicinal::torch {

template <std::size_t Count>
using Results = std::array<Tensor, Count>;

template <class... Outputs>
Results<sizeof...(Outputs)> results(Outputs&&... outputs) {
  return {std::move(outputs.tensor)...};
}

/// Takes the arguments of a call from PyTorch's stack, one after another.
class Arguments {
 public:
  explicit Arguments(Boxed* stack) : next_(stack) {}

  template <class Value>
  Value take() {
    return take(std::type_identity<Value>());
  }

  /// For the `take` of a struct: fills it with the next arguments, which have these types.
  template <class Struct, class... Members>
  Struct take_struct() {
    return {take<Members>()...};
  }

 private:
  template <class Value>
  Value take(std::type_identity<Value> /*type*/) {
    if constexpr (std::is_arithmetic_v<Value>) {
      Value value = {};
      std::memcpy(&value, next_++, sizeof(Value));
      return value;
    } else {
      return Value::take(*this);
    }
  }

  Tensor take(std::type_identity<Tensor> /*type*/) { return Tensor(std::bit_cast<TensorHandle>(*next_++)); }

  template <class Value>
  std::optional<Value> take(std::type_identity<std::optional<Value>> /*type*/) {
    const std::unique_ptr<Boxed> box(std::bit_cast<Boxed*>(*next_++));
    if (!box) return std::nullopt;
    return Arguments(box.get()).take<Value>();
  }

  Boxed* next_;
};

/// Whether an operator has derivatives, which vicinal.torch defines.
enum class Derivatives { none, in_python };

class Registry {
 public:
  Registry();

  /// `signature` follows the name in the operator's schema.
  template <auto Function>
  void add(const char* name, const std::string& signature, Derivatives derivatives = Derivatives::none) {
    const auto kernel = [](Boxed* stack, std::uint64_t, std::uint64_t) { call_boxed(Function, stack); };
    const auto without_gradients = [](Boxed* stack, std::uint64_t, std::uint64_t) {
      call_boxed(Function, stack, refuse_gradients);
    };
    add(name, signature, kernel, derivatives == Derivatives::in_python ? +without_gradients : nullptr);
  }

 private:
  template <std::size_t Count, class... Parameters>
  static void call_boxed(Results<Count> (*function)(Parameters...), Boxed* stack, void (*first)() = nullptr) {
    using Tuple = std::tuple<std::decay_t<Parameters>...>;
    const Tuple arguments = Arguments(stack).take_struct<Tuple, std::decay_t<Parameters>...>();
    if (first != nullptr) first();
    // The arguments outlive this, since PyTorch may need Python's lock to release them, which a fork holds.
    const pools::CallInFlight in_flight;
    for (Tensor& result : std::apply(function, arguments)) *stack++ = std::bit_cast<Boxed>(result.release());
  }

  static void refuse_gradients();
  void add(const char* name, const std::string& signature, BoxedKernel kernel, BoxedKernel under_autograd);

  LibraryHandle definitions_ = nullptr, on_cpu_ = nullptr, on_cuda_ = nullptr, under_autograd_ = nullptr;
};

void add_clustering(Registry& registry);
void add_edges(Registry& registry);
void add_ghosts(Registry& registry);
void add_harmonics(Registry& registry);
void add_scatter(Registry& registry);
void add_searches(Registry& registry);
void add_verlet(Registry& registry);

}  // namespace vicinal::torch
