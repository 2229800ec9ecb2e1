import Foundation
import Observation

/// The body of a send.
struct Outgoing: Encodable, Equatable {
  var message: String
  var images: [Upload] = []
  var targets: [String]?
  var via: String?

  /// Past this the server hangs up in mid upload, which would look like a broken connection.
  var isTooLarge: Bool { images.reduce(message.utf8.count) { $0 + $1.data.count * 4 / 3 + 100 } > 96 << 20 }
}

/// A conversation's box. What is sent leaves it at once, and comes back if the server does not take it.
@MainActor @Observable
public final class Draft {
  public var text: String {
    get { written }
    set {
      written = newValue
      persist()
    }
  }
  public private(set) var images: [Upload] = []
  /// The members of a room who are to answer. Without any, the room chooses.
  public var targets: Set<String> = []
  /// Why the last send or image came back.
  public private(set) var problem: String?
  /// How many sends have left the box, ever. The view scrolls down with each.
  public private(set) var sendCount = 0

  private struct Attempt {
    let content: Outgoing
    let key: String
  }

  private struct Saved: Codable {
    let text: String
    let key: String?
  }

  private var written = ""
  private var outbox: [Attempt] = []
  /// A send that may have arrived. The same content goes again under the same key, so that it arrives once.
  @ObservationIgnored private var doubtful: Attempt?
  @ObservationIgnored private var sending: Task<Void, Never>?
  private let conversation: ConversationID
  private let api: API
  private let device: Device
  private let onAnswer: () -> Void

  init(_ conversation: ConversationID, api: API, device: Device, onAnswer: @escaping () -> Void) {
    (self.conversation, self.api, self.device, self.onAnswer) = (conversation, api, device, onAnswer)
    guard let saved: Saved = device.defaults.load(shelfKey) else { return }
    written = saved.text
    doubtful = saved.key.map { Attempt(content: Outgoing(message: saved.text), key: $0) }
  }

  public var canSend: Bool { !written.trimmed.isEmpty || !images.isEmpty }
  public var isSending: Bool { !outbox.isEmpty }

  /// Takes a prepared image, or nil for a file that could not be read as one.
  public func attach(_ image: Upload?) {
    guard let image else { return problem = tr("Only images can be attached.", "添付できるのは画像だけです。") }
    guard image.data.count <= Upload.largest else {
      return problem = tr("An image can have 25 MiB at most.", "画像は1枚25 MiBまでです。")
    }
    images.append(image)
    problem = nil
  }

  public func removeImage(at index: Int) {
    if images.indices.contains(index) { images.remove(at: index) }
  }

  func send() {
    guard canSend else { return }
    let content = Outgoing(
      message: written.trimmed, images: images, targets: targets.isEmpty ? nil : targets.sorted(),
      via: device.kind == .mac ? "macos" : "ios")
    guard !content.isTooLarge else {
      return problem = tr("A send can have 96 MiB at most. Send it in parts.", "1回の送信は96 MiBまでです。分けて送ってください。")
    }
    let repeated = doubtful.flatMap { $0.content.message == content.message && $0.content.images == images ? $0 : nil }
    outbox.append(Attempt(content: content, key: repeated?.key ?? UUID().uuidString))
    (written, images, problem, doubtful) = ("", [], nil, nil)
    sendCount += 1
    persist()
    if sending == nil { sending = Task { await drain() } }
  }

  func finishSending() async { await sending?.value }

  /// A refused message is in the timeline as well as back here, and must not go twice.
  func withdrawRefused(_ message: String) {
    if problem != nil, written == message { clear() }
  }

  func clear() {
    (written, images, problem, doubtful) = ("", [], nil, nil)
    persist()
  }

  private func drain() async {
    while let attempt = outbox.first {
      do {
        try await api.post(attempt.content, to: conversation, key: attempt.key)
        outbox.removeFirst()
      } catch let fault as Fault where fault.code.hasPrefix("JEV_") || fault.code.hasPrefix("FEATURE_") {
        // The room has stored the post, and shows there that no responder could be chosen.
        outbox.removeFirst()
      } catch {
        takeAllBack(because: error as? Fault ?? .local(error.localizedDescription))
      }
      persist()
      onAnswer()
    }
    sending = nil
  }

  /// What waits behind a failed send comes back with it, since it would arrive out of order.
  private func takeAllBack(because fault: Fault) {
    doubtful = fault.leavesDoubt ? outbox.first : nil
    (written, images) = (unsentText, outbox.flatMap(\.content.images) + images)
    outbox = []
    // The API has Aiterm's codes under every driver, so they mean nothing to people.
    let code = fault.code.hasPrefix("AITERM_") ? "" : tr(" (\(fault.code))", "（\(fault.code)）")
    problem = tr("Could not send\(code). ", "送信できませんでした\(code)。") + fault.localizedDescription
  }

  private var unsentText: String {
    (outbox.map(\.content.message) + [written]).filter { !$0.isEmpty }.joined(separator: "\n")
  }

  private var shelfKey: String { "draft \(api.address.origin) \(conversation.key)" }

  /// Unanswered sends are saved too: if the app is ended now, their text is in the box at the next launch.
  private func persist() {
    let text = unsentText
    let key = (outbox.first ?? doubtful).flatMap { $0.content.message == text ? $0.key : nil }
    device.defaults.save(text.nonEmpty.map { Saved(text: $0, key: key) }, as: shelfKey)
  }
}
