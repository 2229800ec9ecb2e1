import Foundation

/// The language that the system has chosen for the app: "en" or "ja".
public let language = Bundle.main.preferredLocalizations.first?.hasPrefix("ja") == true ? "ja" : "en"

/// Every text is written in both languages where it is used, so neither can lack one.
public func tr(_ english: String, _ japanese: String) -> String { language == "ja" ? japanese : english }

/// The server speaks English. The app bundles the web app's table of Japanese for its codes.
struct JapaneseFaults {
  static let bundled = JapaneseFaults(
    table: Bundle.main.url(forResource: "faults.ja", withExtension: "ts")
      .flatMap { try? String(contentsOf: $0, encoding: .utf8) } ?? "")

  private let replacements, summaries: [Substring: Substring]
  /// Replacements that keep the names in the server's sentence.
  let patterns: [Substring: (english: String, japanese: String)]

  init(table: String) {
    let halves = table.components(separatedBy: "const japaneseSummaries").map { half in
      Dictionary(half.matches(of: /([A-Z0-9_]+):\s+"(.*)",/).map { ($0.1, $0.2) }) { first, _ in first }
    }
    replacements = halves[0]
    summaries = halves.dropFirst().first ?? [:]
    let entries = table.matches(of: #/([A-Z0-9_]+): \[\s*/(.*)/,\s+"(.*)"/#)
    patterns = Dictionary(entries.map { ($0.1, (String($0.2), String($0.3))) }) { first, _ in first }
  }

  func explain(_ code: String, _ sentence: String) -> String {
    let bare = code.prefix { $0 != ":" }
    if let (english, japanese) = patterns[bare] {
      return sentence.replacingOccurrences(of: english, with: japanese, options: .regularExpression)
    }
    return String(replacements[bare] ?? (summaries[bare] ?? "") + sentence)
  }
}

/// A code of the server's in the owner's language where we have the words, and else in the server's.
func explain(_ code: String, _ message: String?) -> String {
  let sentence = message?.nonEmpty ?? code
  return language == "ja" ? JapaneseFaults.bundled.explain(code, sentence) : sentence
}

extension String {
  var nonEmpty: String? { isEmpty ? nil : self }
  var trimmed: String { trimmingCharacters(in: .whitespacesAndNewlines) }
}
