#include "delegate/partition.h"

#include <chrono>

#include "delegate/arena.h"
#include "delegate/reader.h"
#include "delegate/selected.h"
#include "delegate/steps/move.h"
#include "delegate/xnnpack_step.h"
#include "tensorflow/lite/context_util.h"
#include "tensorflow/lite/core/api/profiler.h"

namespace tflite_builder::delegate {
namespace {

using tflite::TfLiteIntArrayView;

// Calls `visit` for each value in the arena that a step reads or writes, in whole or in part.
template <typename Visit>
void ForEachInArena(const Step& step, Visit visit) {
  for (std::size_t position = 0; position <= step.inputs.size(); ++position) {
    Value* value = position < step.inputs.size() ? step.inputs[position] : step.output;
    if (value && value->whole) value = value->whole;
    if (value && !value->is_constant() && value->tensor == kTfLiteOptionalTensor) visit(*value);
  }
}

int64_t Nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Idle workers spin for a while before they sleep, which a phone pays for with its battery.
void LetWorkersSleep([[maybe_unused]] const vector::Workers& workers) {
#if !defined(__x86_64__)
  pthreadpool_parallelize_1d(
      workers.pool(), [](void*, std::size_t) {}, nullptr, workers.count(),
      PTHREADPOOL_FLAG_YIELD_WORKERS);
#endif
}

}  // namespace

bool Partition::Build(TfLiteContext& context, const TfLiteDelegateParams& nodes) {
  const std::lock_guard lock(workshop_.in_use);
  if (!Read(context, nodes)) return false;
  ApplyRewrites();
  ListSteps();
  return PlanMemory() && PrepareSteps();
}

bool Partition::Read(TfLiteContext& context, const TfLiteDelegateParams& nodes) {
  Reader reader(*static_cast<tflite::Subgraph*>(context.impl_), graph_, settings_);
  for (const int index : TfLiteIntArrayView(nodes.nodes_to_replace)) {
    if (!reader.Read(index)) return false;
  }
  for (const TfLiteIntArray* tensors : {nodes.input_tensors, nodes.output_tensors}) {
    for (const int index : TfLiteIntArrayView(tensors)) {
      Value* value = reader.ValueOf(index);
      if (value->is_constant()) continue;
      value->tensor = index;
      ++value->readers;
      moving_values_.push_back(value);
    }
  }
  graph_.DropUnread();
  return true;
}

void Partition::ApplyRewrites() {
  for (Rewrite* const* rewrite = kRewrites; *rewrite; ++rewrite) {
    // A rewrite changes the order, and drops only operations that come no later than its own.
    for (Operation* operation : std::vector(graph_.order())) (*rewrite)(graph_, *operation);
  }
}

void Partition::ListSteps() {
  XnnpackStep* open_step = nullptr;
  for (Operation* operation : graph_.order()) {
    if (operation->is_for_xnnpack) {
      auto& added = static_cast<XnnpackOperation&>(*operation);
      if (!open_step || !open_step->CanAdd(added)) {
        open_step = &graph_.New<XnnpackStep>(settings_);
        steps_.push_back({open_step});
      }
      open_step->Add(added);
      continue;
    }
    open_step = nullptr;
    const bool needs_no_copy =
        operation->kind == Kind::kMove && static_cast<Move*>(operation)->TryToAlias();
    if (!needs_no_copy) steps_.push_back({static_cast<Step*>(operation)});
  }
}

bool Partition::PlanMemory() {
  std::vector<Step::Needs> needs(steps_.size());
  for (std::size_t number = 0; number < steps_.size(); ++number) {
    needs[number] = steps_[number].step->Plan();
    ForEachInArena(*steps_[number].step, [number](Value& value) { value.last_step = number; });
  }

  ArenaPlan arena;
  int64_t kept_size = 0;
  for (std::size_t number = 0; number < steps_.size(); ++number) {
    ForEachInArena(*steps_[number].step, [&](Value& value) {
      if (value.last_step < 0) return;
      value.offset = arena.Place(value.size(), number, std::exchange(value.last_step, -1));
      moving_values_.push_back(&value);
    });
    steps_[number].scratch_offset = arena.Place(needs[number].scratch, number, number);
    steps_[number].kept_offset = kept_size;
    kept_size += vector::RoundUp(needs[number].kept, vector::Buffer::kAlignment);
    if (!workshop_.workers.ReserveScratch(needs[number].scratch_of_each_worker)) return false;
  }
  for (const auto& value : graph_.values()) {
    if (value->whole) moving_values_.push_back(value.get());
  }
  return kept_.Reserve(kept_size) && workshop_.arena.Reserve(arena.size());
}

bool Partition::PrepareSteps() {
  for (const PlannedStep& planned : steps_) {
    if (!planned.step->Prepare(kept_.bytes() + planned.kept_offset)) return false;
    for (Value* input : planned.step->inputs) {
      if (input && input->whole) input = input->whole;
      if (input && input->is_constant()) input->Pin();
    }
  }
  return true;
}

void Partition::FindValues(const TfLiteContext& context) {
  for (Value* value : moving_values_) {
    if (value->tensor != kTfLiteOptionalTensor) {
      value->bytes = context.tensors[value->tensor].data.raw;
    } else {
      value->bytes = (value->whole ? value->whole->bytes : workshop_.arena.bytes()) + value->offset;
    }
  }
}

TfLiteStatus Partition::Run(TfLiteContext& context) {
  const std::lock_guard lock(workshop_.in_use);
  FindValues(context);
  auto* profiler = static_cast<tflite::Profiler*>(context.profiler);
  for (std::size_t number = 0; number < steps_.size(); ++number) {
    Step& step = *steps_[number].step;
    const int64_t start = profiler ? Nanoseconds() : 0;
    if (!step.Run(workshop_.workers, workshop_.arena.bytes() + steps_[number].scratch_offset)) {
      TF_LITE_KERNEL_LOG(
          &context, "XNNPACK failed in %s. A cache of weights must be finalised first.", step.name);
      return kTfLiteError;
    }
    if (!profiler) continue;
    // Whole microseconds are counted as the clock ticks, so that short steps add up correctly.
    profiler->AddEvent(step.name,
                       tflite::Profiler::EventType::DELEGATE_PROFILED_OPERATOR_INVOKE_EVENT,
                       Nanoseconds() / 1000 - start / 1000, number);
  }
  LetWorkersSleep(workshop_.workers);
  return kTfLiteOk;
}

}  // namespace tflite_builder::delegate
