#include "reports/advice/diagnosis/wait_events.hpp"

#include <map>

#include "base/text.hpp"

namespace walprobe::advice {
namespace {

struct WaitRow {
  std::string_view type;
  WaitKind kind;
  std::string_view events;  // "*" is any other of that type.
};

constexpr auto kWaitRows = std::to_array<WaitRow>({
    {"", WaitKind::cpu, "*"},
    {"Activity", WaitKind::resting, "*"},
    {"Client", WaitKind::client, "*"},
    {"Lock", WaitKind::extend_queue, "extend"},
    {"Lock", WaitKind::lock, "*"},
    {"BufferPin", WaitKind::lock, "BufferPin"},
    {"Buffer", WaitKind::lock, "BufferCleanup"},
    {"Buffer", WaitKind::page_lock, "BufferExclusive BufferShared BufferShareExclusive"},
    // Some services read their storage through an extension.
    {"Extension", WaitKind::opaque, "*"},
    {"IO", WaitKind::temp_file,
     "BuffileRead BuffileTruncate BuffileWrite LogicalChangesRead LogicalChangesWrite "
     "LogicalSubxactRead LogicalSubxactWrite"},
    // Shared memory.
    {"IO", WaitKind::cpu, "DsmAllocate DsmFillZeroWrite"},
    // The last two are a commit's waits on Aurora.
    {"IO", WaitKind::wal_io,
     "TwophaseFileSync TwophaseFileWrite WalBootstrapSync WalBootstrapWrite WalCopySync "
     "WalCopyWrite WalInitSync WalInitWrite WalSync WalSyncMethodAssign WalWrite XactSync "
     "AuroraStorageLogAllocate"},
    {"IO", WaitKind::read,
     "AioIoCompletion AioIoUringExecution AioIoUringSubmit BasebackupRead ControlFileRead "
     "CopyFileRead DataFilePrefetch DataFileRead LockFileAddtodatadirRead LockFileCreateRead "
     "LockFileRecheckdatadirRead RelationMapRead ReorderBufferRead ReorderLogicalMappingRead "
     "ReplicationSlotRead SlruRead SnapbuildRead TimelineHistoryRead TwophaseFileRead WalCopyRead "
     "WalRead WalsenderTimelineHistoryRead WalSummaryRead"},
    {"IO", WaitKind::write,
     "BasebackupSync BasebackupWrite ControlFileSync ControlFileSyncUpdate ControlFileWrite "
     "ControlFileWriteUpdate CopyFileCopy CopyFileWrite DataFileExtend DataFileFlush "
     "DataFileImmediateSync DataFileSync DataFileTruncate DataFileWrite LockFileAddtodatadirSync "
     "LockFileAddtodatadirWrite LockFileCreateSync LockFileCreateWrite "
     "LogicalRewriteCheckpointSync LogicalRewriteMappingSync LogicalRewriteMappingWrite "
     "LogicalRewriteSync LogicalRewriteTruncate LogicalRewriteWrite RelationMapReplace "
     "RelationMapSync RelationMapWrite ReorderBufferWrite ReplicationSlotRestoreSync "
     "ReplicationSlotSync ReplicationSlotWrite SlruFlushSync SlruSync SlruWrite SnapbuildSync "
     "SnapbuildWrite TimelineHistoryFileSync TimelineHistoryFileWrite TimelineHistorySync "
     "TimelineHistoryWrite VersionFileSync VersionFileWrite WalSummaryWrite"},
    // A COPY may wait for a pipe.
    {"IO", WaitKind::opaque, "CopyFromRead CopyToWrite"},
    {"LWLock", WaitKind::wal_queue, "WALBufMapping WALWrite"},
    {"LWLock", WaitKind::wal_insert, "WALInsert"},
    {"LWLock", WaitKind::page_lock, "BufferContent"},
    // These wait for another process's read.
    {"LWLock", WaitKind::read,
     "AioUringCompletion BufferIO CommitTsBuffer MultiXactMemberBuffer MultiXactOffsetBuffer "
     "NotifyBuffer SerialBuffer SubtransBuffer XactBuffer"},
    // Their holders may be doing I/O.
    {"LWLock", WaitKind::opaque,
     "AutoFile Checkpoint ControlFile MultiXactTruncation NotifyQueueTail RelationMapping "
     "RelCacheInit ReplicationSlotAllocation ReplicationSlotIO TablespaceCreate TwoPhaseState "
     "WrapLimitsVacuum XactTruncation"},
    {"LWLock", WaitKind::contention,
     "AddinShmemInit AioWorkerSubmissionQueue Autovacuum AutovacuumSchedule BackgroundWorker "
     "BtreeVacuum BufferMapping CheckpointerComm CommitTs CommitTsSLRU DSMRegistry DSMRegistryDSA "
     "DSMRegistryHash DynamicSharedMemoryControl InjectionPoint LockFastPath LockManager "
     "LogicalDecodingControl LogicalRepLauncherDSA LogicalRepLauncherHash LogicalRepWorker "
     "MultiXactGen MultiXactMemberSLRU MultiXactOffsetSLRU NotifyChannelHash NotifyQueue "
     "NotifySLRU OidGen OldSnapshotTimeMap ParallelAppend ParallelBtreeScan ParallelHashJoin "
     "ParallelQueryDSA ParallelVacuumDSA PerSessionDSA PerSessionRecordType PerSessionRecordTypmod "
     "PerXactPredicateList PgStatsData PgStatsDSA PgStatsHash PredicateLockManager ProcArray "
     "ReplicationOrigin ReplicationOriginState ReplicationSlotControl SerialControl "
     "SerializableFinishedList SerializablePredicateList SerializableXactHash SerialSLRU "
     "SharedTidBitmap SharedTupleStore ShmemIndex SInvalRead SInvalWrite SubtransSLRU SyncRep "
     "SyncScan WaitEventCustom WaitLSN WALSummarizer XactSLRU XidGen"},
    {"IPC", WaitKind::read, "BufferIo"},
    {"IPC", WaitKind::write, "CheckpointDone CheckpointStart"},
    {"IPC", WaitKind::standby, "SyncRep"},
    {"IPC", WaitKind::lock, "RecoveryConflictSnapshot RecoveryConflictTablespace SafeSnapshot"},
    {"IPC", WaitKind::delay, "RecoveryPause"},
    {"IPC", WaitKind::contention, "ProcarrayGroupUpdate XactGroupUpdate"},
    // Parallel work, whose busy process is counted instead, and a replica's waits for WAL.
    {"IPC", WaitKind::resting,
     "BgworkerShutdown BgworkerStartup BtreePage ExecuteGather HashBatchAllocate HashBatchElect "
     "HashBatchLoad HashBuildAllocate HashBuildElect HashBuildHashInner HashBuildHashOuter "
     "HashGrowBatchesAllocate HashGrowBatchesDecide HashGrowBatchesElect HashGrowBatchesFinish "
     "HashGrowBatchesReallocate HashGrowBatchesRepartition HashGrowBucketsAllocate "
     "HashGrowBucketsElect HashGrowBucketsReallocate HashGrowBucketsReinsert LogicalApplySendData "
     "LogicalParallelApplyStateChange LogicalSyncData LogicalSyncStateChange MessageQueueInternal "
     "MessageQueuePutMessage MessageQueueReceive MessageQueueSend ParallelBitmapScan "
     "ParallelCreateIndexScan ParallelFinish RestoreCommand WalReceiverExit "
     "WalReceiverUpstreamCatchup WalReceiverWaitStart"},
    {"IPC", WaitKind::opaque,
     "AppendReady ArchiveCleanupCommand ArchiveCommand BackendTermination BackupWaitWalArchive "
     "CheckpointDelayComplete CheckpointDelayStart MultixactCreation ProcSignalBarrier Promote "
     "RecoveryEndCommand ReplicationOriginDrop ReplicationSlotDrop WalSummaryReady"},
    {"Timeout", WaitKind::client, "PgSleep"},
    {"Timeout", WaitKind::cpu, "SpinDelay"},
    {"Timeout", WaitKind::delay, "CommitDelay RecoveryApplyDelay"},
    // The checkpointer's queue of files to sync is full.
    {"Timeout", WaitKind::write, "RegisterSyncRequest"},
    {"Timeout", WaitKind::resting,
     "BaseBackupThrottle CheckpointWriteDelay RecoveryRetrieveRetryInterval VacuumDelay "
     "VacuumTruncate WalSummarizerError"},
});

// Versions differ in their capitals.
std::string wait_key(std::string_view type, std::string_view event) {
  return std::string(type) + ":" + lower_case(event);
}

}  // namespace

std::optional<WaitKind> kind_of_wait(std::string_view type, std::string_view event) {
  static const auto kKinds = [] {
    std::map<std::string, WaitKind> kinds;
    for (const WaitRow& row : kWaitRows) {
      for (const std::string_view one : words(row.events))
        kinds[wait_key(row.type, one)] = row.kind;
    }
    return kinds;
  }();
  auto found = kKinds.find(wait_key(type, event));
  if (found == kKinds.end()) found = kKinds.find(wait_key(type, "*"));
  return found == kKinds.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace walprobe::advice
