#include "reports/import/log_troubles.hpp"

#include <algorithm>
#include <span>

#include "base/names.hpp"
#include "base/text.hpp"

namespace walprobe::importer {
namespace {

using Kind = LoggedTrouble::Kind;
using Level = LogMessage::Level;
using Phrases = std::span<const std::string_view>;

bool has_any(std::string_view text, Phrases parts) {
  return std::ranges::any_of(parts,
                             [&](auto part) { return text.find(part) != std::string_view::npos; });
}
bool starts_with_any(std::string_view text, Phrases starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}
bool ends_with_any(std::string_view text, Phrases ends) {
  return std::ranges::any_of(ends, [&](auto end) { return text.ends_with(end); });
}

// The system's words for an error, as glibc, musl and the BSDs have them, and the server's own for
// a short read or write. XFS and ext4 report their own damage as the last two.
Kind kind_of_reason(std::string_view words) {
  constexpr auto kStorage =
      names("input/output error", "i/o error", "remote i/o error", "read-only file system",
            "stale ", "socket not connected", "socket is not connected", "transport endpoint",
            "no such device", "device not configured", "no medium found", "no data available",
            "invalid exchange", "link has been severed", "connection ", "operation timed out",
            "host is ", "no route to host", "network is ", "software caused connection abort");
  constexpr auto kSpace =
      names("no space left", "disk quota", "disc quota", "quota exceeded", "wrote only ");
  constexpr auto kLimits = names("too many ", "no file descriptors", "cannot allocate memory",
                                 "out of memory", "file too large", "no locks available");
  constexpr auto kDamage = names("read only ", "read too few", "previous segment is only",
                                 "structure needs cleaning", "bad message");
  const std::string reason = lower_case(words);
  if (starts_with_any(reason, kStorage)) return Kind::storage;
  if (starts_with_any(reason, kSpace)) return Kind::space;
  if (starts_with_any(reason, kLimits)) return Kind::limit;
  if (starts_with_any(reason, names("permission denied", "operation not permitted")))
    return Kind::permission;
  if (reason.starts_with("no such file")) return Kind::missing;
  const bool short_read = reason.starts_with("read ") && has_any(reason, names(" of "));
  return short_read || starts_with_any(reason, kDamage) ? Kind::damage : Kind::unknown_reason;
}

// Other reasons, such as a lost connection, are the storage's only if a file failed.
bool is_only_of_disks(std::string_view reason) {
  return kind_of_reason(reason) == Kind::space ||
         starts_with_any(lower_case(reason),
                         names("input/output error", "i/o error", "read-only file system"));
}

// Null for a state that no operation on a file has.
std::optional<Kind> kind_of_state(std::string_view state) {
  if (state == "58030") return Kind::storage;
  if (state == "53100") return Kind::space;
  if (state == "XX001" || state == "XX002") return Kind::damage;
  if (state == "58P01") return Kind::missing;
  if (state == "42501") return Kind::permission;
  if (state.starts_with("53") || state.starts_with("54")) return Kind::limit;
  if (state.empty() ||
      starts_with_any(state, names("58", "XX", "55", "F0", "00000", "01000", "42809", "42602")))
    return Kind::unknown_reason;
  return std::nullopt;
}

// A message, with the names in it apart, so that nothing that a user named can pose as its words.
struct Parts {
  explicit Parts(std::string_view text) {
    const std::size_t open = text.find('"');
    const std::size_t close = text.rfind('"');
    words = open == close ? std::string(text.substr(0, open))
                          : std::string(text.substr(0, open + 1)) + std::string(text.substr(close));
    if (open != close) name = split(text.substr(open + 1), '"').front();
    if (const std::size_t colon = words.rfind(": ");
        colon != std::string::npos && words.find('"', colon) == std::string::npos)
      reason = words.substr(colon + 2);
  }

  std::string words;      // With "" for all the names.
  std::string_view name;  // The first.
  std::string reason;
};

// How messages start, with "" for the names in them.
constexpr auto kDamageStarts =
    names("invalid page in block ", "invalid page header in block ", "page verification failed",
          "checksum verification failed in file", "ignoring checksum failure",
          "could not locate a valid checkpoint record", "incorrect checksum in control file",
          "missing chunk number ", "unexpected chunk number ", "unexpected chunk size ",
          "compressed data is corrupt", "compressed pglz data is corrupt",
          "compressed lz4 data is corrupt", "corrupted item ", "corrupted line pointer",
          "corrupted page pointers", "unexpected data beyond EOF", "found xmin ", "found xmax ",
          "found multixact ", "uncommitted xmin ", "failed to re-find parent key",
          "failed to find parent tuple for heap-only", "right sibling's left-link doesn't match",
          "heap tid from index tuple", "index \"\" contains unexpected zero page",
          "index \"\" contains corrupted page", "WAL contains references to invalid pages",
          "xlog flush request ", "relation mapping file \"\" contains ",
          "replication checkpoint has wrong ", "replication slot file \"\" has wrong magic",
          "checksum mismatch for replication slot file");
constexpr auto kMissingStarts =
    names("performing immediate shutdown because data directory lock file is invalid",
          "data directory \"\" does not exist", "required WAL directory \"\" does not exist",
          "the database subdirectory \"\" is missing", "file \"\" is missing");
constexpr auto kDetailStarts = names("Could not ", "The database subdirectory ", "File ");

bool tells_of_damage(const Parts& parts) {
  // Version 18 reads many pages at once, and starts with how many were bad.
  constexpr auto kCounted =
      names(" invalid pages among blocks ", " checksum failures among blocks ");
  std::string_view counted = parts.words;
  for (const std::string_view verb : {"zeroing out ", "zeroing ", "ignoring "}) {
    if (counted.starts_with(verb)) counted.remove_prefix(verb.size());
  }
  counted.remove_prefix(std::min(counted.find_first_not_of("0123456789"), counted.size()));
  return starts_with_any(parts.words, kDamageStarts) || starts_with_any(counted, kCounted);
}

bool is_in_cluster(std::string_view path) {
  constexpr std::size_t kSegmentName = 24;
  const std::string rooted = "/" + std::string(path);
  return has_any(rooted, names("/base/", "/global/", "/postmaster.", "/PG_VERSION", "/pg_wal",
                               "/pg_xlog", "/pg_tblspc")) ||
         starts_with_any(path, names("pg_", "./")) || path == "base" || path == "global" ||
         (path.size() == kSegmentName &&
          path.find_first_not_of("0123456789ABCDEF") == std::string_view::npos);
}

// Null unless the message is about an operation on a file that the server chose.
std::optional<Kind> failed_file_in(const Parts& parts, Kind by_state) {
  constexpr auto kFiles = names(" file", " director", " block", " segment", " link",
                                " relation \"\"", " relation base", " dirty data");
  if (!has_any(parts.words, kFiles) && !is_only_of_disks(parts.reason)) return std::nullopt;
  const Kind by_words = kind_of_reason(parts.reason);
  const Kind kind = by_words == Kind::unknown_reason ? by_state : by_words;
  const bool is_vital =
      ends_with_any(parts.name, names("global/pg_control", "PG_VERSION", "postmaster.pid"));
  const bool is_grave = kind <= Kind::space;
  const bool is_own = parts.name.empty() || is_in_cluster(parts.name);
  // These three are how COPY and pg_read_file() fail, on whatever a statement has named.
  if (has_any(parts.words, names(" for reading", " for writing", "could not stat file")))
    return is_vital || (is_own && is_grave) ? std::optional(kind) : std::nullopt;
  if (!is_own) return is_grave ? std::optional(kind) : std::nullopt;
  // Old monitoring scripts still list directories that version 10 renamed.
  if (kind == Kind::missing &&
      ends_with_any(parts.name, names("pg_log", "pg_xlog", "pg_xlog/archive_status")))
    return std::nullopt;
  // Old WAL and working files are removed all the time, and a file that was to go is not missed.
  const bool may_be_gone = starts_with_any(parts.name, names("pg_wal/0", "pg_xlog/0", "pg_stat",
                                                             "pg_logical/", "base/pgsql_tmp")) ||
                           parts.words.starts_with("could not remove");
  return kind == Kind::missing && may_be_gone && !is_vital ? Kind::unknown_reason : kind;
}

// `text` may be a detail, which starts with a capital.
std::optional<Kind> kind_of_text(std::string text, std::string_view sqlstate) {
  // The server "accesses" a file when it looks for an extension's library.
  constexpr auto kOthers =
      names("shared memory", "semaphore", "COPY ", "server file", "socket file", "library",
            "could not access file", "to client", "from client", "to server", "primary server");
  const std::optional<Kind> by_state = kind_of_state(sqlstate);
  if (!by_state || text.empty()) return std::nullopt;
  if (starts_with_any(text, kDetailStarts)) text[0] = lower_case(text.substr(0, 1))[0];
  const Parts parts(text);
  if (has_any(parts.words, kOthers) || parts.name.starts_with("/PostgreSQL.")) return std::nullopt;
  if (tells_of_damage(parts)) return Kind::damage;
  if (starts_with_any(parts.words, kMissingStarts)) return Kind::missing;
  if (parts.words.starts_with("could not access status of transaction"))
    return *by_state == Kind::missing ? Kind::damage : *by_state;
  if (parts.words.starts_with("could not ") && !parts.reason.empty())
    return failed_file_in(parts, *by_state);
  return *by_state <= Kind::space ? by_state : std::nullopt;
}

// A transaction's status that is missing, or past the end of its file, was asked for by a damaged
// row.
std::optional<Kind> kind_of_detail(const std::string& detail, std::string_view sqlstate) {
  if (!starts_with_any(detail, kDetailStarts)) return std::nullopt;
  const auto kind = kind_of_text(detail, detail.starts_with("Could") ? sqlstate : "");
  const Parts parts(detail);
  const bool of_status = starts_with_any(
      parts.name, names("pg_xact/", "pg_clog/", "pg_subtrans/", "pg_multixact/", "pg_commit_ts/"));
  const bool past_end =
      detail.starts_with("Could not read") &&
      starts_with_any(parts.reason, names("Success", "No error", "Undefined error"));
  return of_status && (kind == Kind::missing || past_end) ? Kind::damage : kind;
}

struct Told {
  Kind kind;
  std::string text;
};

// Patroni leaves Python's tracebacks in the server's log, and CloudNativePG its own JSON.
std::optional<Told> supervisors_trouble_in(const LogMessage& message) {
  const auto if_grave = [](std::string_view text, std::string_view reason) {
    return is_only_of_disks(reason) ? std::optional(Told{kind_of_reason(reason), std::string(text)})
                                    : std::nullopt;
  };
  if (const std::size_t at = message.text.find("Error: [Errno ");
      at != std::string_view::npos && at >= 2) {
    const std::string_view text = message.text.substr(at - 2);
    const bool quoted =
        LogMessage{.prefix = message.line.substr(0, message.line.find(text))}.is_quoted();
    return quoted ? std::nullopt
                  : if_grave(text, text.substr(std::min(text.find("] ") + 2, text.size())));
  }
  if (message.line.find("\"logging_pod\"") == std::string_view::npos) return std::nullopt;
  const std::string error = message.json_value("error").value_or("");
  constexpr auto kFull = names("Detected low-disk space condition", "Not enough WAL disk space",
                               "no free disk space for WALs");
  for (const std::string_view text : {message.text, std::string_view(error)}) {
    if (starts_with_any(text, kFull)) return Told{Kind::space, std::string(text)};
  }
  return if_grave(error, trim(split(error, ':').back()));
}

// Most errors in a large log are the application's, and are to cost no more than this glance.
bool may_be_trouble(const LogMessage& message) {
  constexpr std::size_t kGlance = 9;
  const std::string_view start = message.text.substr(0, kGlance);
  const auto starts_like = [&](Phrases phrases) {
    return std::ranges::any_of(phrases, [&](std::string_view phrase) {
      return start[0] == phrase[0] &&
             start.starts_with(phrase.substr(0, std::min(phrase.find('"'), kGlance)));
    });
  };
  if (start.empty()) return false;
  return (start[0] >= '0' && start[0] <= '9') ||
         starts_like(names("could not ", "zeroing ", "ignoring ")) || starts_like(kDamageStarts) ||
         starts_like(kMissingStarts) || starts_like(kDetailStarts) ||
         starts_with_any(message.detail, kDetailStarts) ||
         kind_of_state(message.sqlstate).value_or(Kind::other) <= Kind::space;
}

// A mail program may have wrapped the message. The server itself starts a further line with a tab.
std::optional<Told> servers_trouble_in(const LogMessage& message) {
  if (!may_be_trouble(message)) return std::nullopt;
  const std::string text(trim(message.unescaped(message.text)));
  const std::string_view after =
      message.onward.substr(std::min(message.text.size(), message.onward.size()));
  // A name with a line break in it can make an error's first line end in any words.
  if (after.starts_with("\n\t") && message.level != Level::panic) return std::nullopt;
  const std::string detail =
      message.level == Level::detail ? text : message.unescaped(message.detail);
  if (const auto kind = kind_of_detail(detail, message.sqlstate)) return Told{*kind, detail};
  if (message.level == Level::detail) return std::nullopt;
  const auto kind = kind_of_text(text, message.sqlstate);
  if (text.starts_with("could not ") && after.starts_with('\n') &&
      (Parts(text).reason.empty() || kind == Kind::unknown_reason)) {
    const std::string_view next = split(after.substr(1), '\n').front();
    const std::string whole =
        text + " " + std::string(trim(next.substr(next.starts_with('>') ? 1 : 0)));
    const bool is_message = has_any(next, names("LOG:", "ERROR:", "FATAL:", "PANIC:", "WARNING:",
                                                "DETAIL:", "HINT:", "STATEMENT:", "CONTEXT:"));
    if (const auto joined = is_message ? std::nullopt : kind_of_text(whole, message.sqlstate);
        joined && joined != Kind::unknown_reason)
      return Told{*joined, whole};
  }
  return kind ? std::optional(Told{*kind, text}) : std::nullopt;
}

std::optional<Told> told_in(const LogMessage& message) {
  switch (message.level) {
    case Level::absent:
      return message.text.starts_with("could not ") ? servers_trouble_in(message)
                                                    : supervisors_trouble_in(message);
    // In a plain log this may be a statement, under its translated label.
    case Level::foreign:
      return message.form == LogMessage::Form::plain ? std::nullopt : servers_trouble_in(message);
    default:
      return servers_trouble_in(message);
  }
}

}  // namespace

std::optional<LoggedTrouble> trouble_in(const LogMessage& message) {
  constexpr std::size_t kLongestKept = 200;
  const bool panic = message.level == Level::panic;
  std::optional<Told> told = told_in(message);
  if (!told && !panic) return std::nullopt;
  if (!told) told = {Kind::other, message.unescaped(message.text)};
  return LoggedTrouble{
      .kind = told->kind,
      .panic = panic,
      .message = std::string(trim(std::string_view(told->text).substr(0, kLongestKept)))};
}

}  // namespace walprobe::importer
