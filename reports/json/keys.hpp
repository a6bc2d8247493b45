// The JSON keys of each struct. The writer, the reader, the schema and CSV all follow these lists.
// Only those that more than one file needs are declared here.
#pragma once

#include "recovery/powercut.hpp"
#include "reports/json/shapes.hpp"
#include "reports/model/commands/comparison.hpp"
#include "reports/model/commands/diagnosis.hpp"
#include "reports/model/commands/fleet.hpp"
#include "reports/model/commands/plan.hpp"
#include "reports/model/report.hpp"

namespace walprobe::codec {

template <>
inline constexpr const char* kSchemaName<Latency> = "latency";

// These three add their keys to the enclosing object. `key` and `meaning` are those of the rate.
void list_keys(Rate& rate, FieldList& field, const char* key, const char* meaning = "");
void list_keys(Outcome& outcome, FieldList& field);
void list_keys(CommitPattern& workload, FieldList& field);

void list_keys(Latency& latency, FieldList& field);
void list_keys(ReadBack& back, FieldList& field);
void list_keys(CheckpointFigures& figures, FieldList& field);
void list_keys(Settings& settings, FieldList& field);
void list_keys(ScheduleParameters& parameters, FieldList& field);
void list_keys(Target& target, FieldList& field);
void list_keys(RunOptions& options, FieldList& field);
void list_keys(ErasedRegion& region, FieldList& field);
void list_keys(Host& host, FieldList& field);
void list_keys(Tool& tool, FieldList& field);
void list_keys(Finding& finding, FieldList& field);
void list_keys(AdvisedSetting& setting, FieldList& field);
void list_keys(SettingValue& value, FieldList& field);
void list_keys(CheckpointHistory& history, FieldList& field);
void list_keys(IoLimit& limit, FieldList& field);
void list_keys(LatencySeries& series, FieldList& field);
void list_keys(ProcessIo& process, FieldList& field);
void list_keys(WatchedStall& stall, FieldList& field);
void list_keys(DeviceUse& use, FieldList& field);
void list_keys(OtherIo& others, FieldList& field);
void list_keys(DeviceFigures& figures, FieldList& field);
void list_keys(WatchResult& result, FieldList& field);
void list_keys(Sweep& sweep, FieldList& field);
void list_keys(WriterResult& result, FieldList& field);
void list_keys(InsertionResult& result, FieldList& field);
void list_keys(CheckpointResult& result, FieldList& field);
void list_keys(SustainedResult& result, FieldList& field);
void list_keys(RotationResult& result, FieldList& field);
void list_keys(CapacityResult& result, FieldList& field);
void list_keys(RecoveryResult& result, FieldList& field);
void list_keys(VolumeCaps& caps, FieldList& field);
void list_keys(VolumeNeed& need, FieldList& field);
void list_keys(Split& split, FieldList& field);
void list_keys(Probes& results, FieldList& field);
void list_keys(LimitResult& result, FieldList& field);
void list_keys(FigureChange& change, FieldList& field);
void list_keys(Member& member, FieldList& field);

// Whole documents.
void list_keys(Report& report, FieldList& field);
void list_keys(WorkloadFile& file, FieldList& field);
void list_keys(Diagnosis& diagnosis, FieldList& field);
void list_keys(Sizing& sizing, FieldList& field);
void list_keys(Check& check, FieldList& field);
void list_keys(Comparison& comparison, FieldList& field);
void list_keys(Fleet& fleet, FieldList& field);
void list_keys(PowercutResult& result, FieldList& field);
void list_keys(LogHeader& header, FieldList& field);
void list_keys(PlanSummary& summary, FieldList& field);
void list_keys(ProbeList& list, FieldList& field);

}  // namespace walprobe::codec
