import Foundation
import Observation

/// What the app knows of one server, kept current while the app is in front.
@MainActor @Observable
public final class Team {
  public enum Connection: Equatable, Sendable {
    case connecting, live, reconnecting
    /// Trying again will not help until the owner has done something.
    case stopped(Fault)
  }

  public let api: API
  public let avatars: Avatars
  public private(set) var connection = Connection.connecting
  /// Nil until read.
  public private(set) var bots: [Bot]?
  public private(set) var rooms: [Room]?
  public private(set) var owner: Owner?
  public internal(set) var setup: Setup?
  public private(set) var notices: [Notice] = []
  public private(set) var isPaused = false
  /// The open conversation. Opening another replaces it, so nothing of one shows in the next.
  public private(set) var timeline: Timeline?
  /// A request for a secret that a notification has brought up.
  public var presentedSecret: Card?

  private(set) var queue: [QueueItem] = []
  private(set) var unread: Unread
  /// What each bot has written of its next message.
  private(set) var liveText: [String: LiveText] = [:]
  private var changes: [String: Int] = [:]
  private var resyncs = 0

  let device: Device
  let entitlement: Entitlement
  private let reloads: Reloads<Part>
  @ObservationIgnored private var drafts: [ConversationID: Draft] = [:]
  @ObservationIgnored private var wantedSecret: String?

  enum Part: String, CaseIterable { case bots, rooms, owner, setup, notices, control, queue, avatars, timeline, secret }

  init(api: API, device: Device, entitlement: Entitlement) {
    (self.api, self.device, self.entitlement) = (api, device, entitlement)
    avatars = Avatars(folder: device.avatars)
    reloads = Reloads(sleep: device.sleep)
    unread = device.defaults.load("unread \(api.address.origin)") ?? Unread()
  }

  public var selection: ConversationID? {
    get { timeline?.id }
    set {
      guard newValue != selection else { return }
      timeline = newValue.map { Timeline($0, api: api) }
      markRead()
      invalidate(.timeline)
    }
  }

  /// Opens a conversation and reads it again, even if it is the open one.
  public func open(_ conversation: ConversationID, secretRequest: String? = nil) {
    selection = conversation
    wantedSecret = secretRequest
    invalidate(.timeline, .secret)
  }

  public func draft(for conversation: ConversationID) -> Draft {
    let draft =
      drafts[conversation]
      ?? Draft(conversation, api: api, device: device) { [weak self] in self?.invalidate(.timeline) }
    drafts[conversation] = draft
    return draft
  }

  /// Returns once the server has answered every send under way.
  public func finishSending() async {
    for draft in drafts.values { await draft.finishSending() }
  }

  /// A number that grows whenever the server's things of a kind, such as "logins", may have changed.
  public func revision(of kind: String) -> Int { resyncs + changes[kind, default: 0] }

  func invalidate(_ parts: Part...) { reloads.invalidate(parts) }

  func noteChange(of kind: String) { changes[kind, default: 0] += 1 }

  /// Takes a deleted conversation off the screen, with its draft.
  func forget(_ conversation: ConversationID) {
    bots?.removeAll { .bot($0.id) == conversation }
    rooms?.removeAll { .room($0.id) == conversation }
    if selection == conversation { selection = nil }
    draft(for: conversation).clear()
    drafts[conversation] = nil
  }

  // MARK: Staying current

  /// Follows the stream and reloads what it makes stale, until cancelled or stopped by a lasting fault.
  func stayCurrent() async {
    guard !Task.isCancelled else { return }
    (connection, liveText) = (.connecting, [:])
    do {
      try await withThrowingTaskGroup(of: Void.self) { group in
        group.addTask { try await self.follow() }
        group.addTask { try await self.reloads.run { try await self.read($0) } }
        try await group.next()
        group.cancelAll()
      }
    } catch {
      if let fault = error as? Fault, !Task.isCancelled { connection = .stopped(fault) }
    }
  }

  private func follow() async throws { try await api.follow(sleep: device.sleep) { handle($0) } }

  private func handle(_ event: Event) {
    switch event {
    case .resync:
      // A message may have ended during the break. A new stream begins with those that have not.
      (connection, liveText) = (.live, [:])
      resyncs += 1
      timeline?.noteBreak()
      reloads.invalidate(Part.allCases)
    case .broke:
      (connection, liveText) = (.reconnecting, [:])
    case .delta(let botId, let text, let part):
      liveText[botId] = (liveText[botId] ?? LiveText()).adding(text, part: part)
    case .writing(let botId, let text):
      liveText[botId] = text
    case .item(let item, let conversation):
      if item.direction == "incoming", item.card == nil { liveText[conversation.id] = nil }
      if conversation == selection {
        timeline?.accept(item)
        markRead()
      }
      invalidate(conversation.kind == .bots ? .bots : .rooms, .queue)
    case .changed(let kind):
      noteChange(of: kind)
      if let part = Part(rawValue: kind) { invalidate(part) }
      if kind == "bots" { invalidate(.queue) }
      if kind == "cards" { invalidate(.bots, .rooms, .secret) }
    }
  }

  private func read(_ part: Part) async throws {
    switch part {
    case .bots:
      let fresh = try await api.bots()
      changeList(.bots, latest: fresh.map { (.bot($0.id), $0.lastIncomingId) }) { bots = fresh }
    case .rooms:
      let fresh = try await api.rooms()
      changeList(.rooms, latest: fresh.map { (.room($0.id), $0.lastIncomingId) }) { rooms = fresh }
    case .owner:
      owner = try await api.owner()
      invalidate(.avatars)
      // The server's days and nights follow the first device's zone.
      if owner?.timezone == "" { try? await api.updateOwner(["timezone": TimeZone.current.identifier]) }
    case .queue:
      let before = liveText.keys
      queue = try await api.queue()
      for botId in before where !isWorking(botId) { liveText[botId] = nil }
    case .setup: setup = try await api.setup()
    case .notices: notices = try await api.notices()
    case .control: isPaused = try await api.isPaused()
    case .avatars:
      guard let bots, let rooms, let owner else { return }
      try await avatars.update(bots.map(\.face) + rooms.map(\.face) + [owner.face], from: api)
    case .timeline:
      try await timeline?.catchUp()
      markRead()
    case .secret:
      guard let id = wantedSecret ?? presentedSecret?.id else { return }
      do {
        let card = try await api.card(id)
        // The owner may have closed it, or tapped another, in the meantime.
        guard id == wantedSecret ?? presentedSecret?.id else { return }
        presentedSecret = card.isOpen ? card : nil
      } catch Fault.refused(404, _, _) {}
      wantedSecret = nil
    }
  }

  private func changeList(_ kind: ConversationID.Kind, latest: [(ConversationID, String?)], _ change: () -> Void) {
    // One that was never listed may have been created after this list was read.
    let wasListed = selection.flatMap(entry(for:)) != nil
    change()
    if wasListed, selection.flatMap(entry(for:)) == nil { selection = nil }
    unread.meet(kind, latest: latest)
    markRead()
    invalidate(.avatars)
  }

  private func markRead() {
    if let timeline {
      let listed =
        timeline.id.kind == .bots ? bot(timeline.id.id)?.lastIncomingId : room(timeline.id.id)?.lastIncomingId
      unread.markSeen(timeline.items.suffix(3).map(\.id) + [listed].compactMap { $0 }, in: timeline.id)
    }
    device.defaults.save(unread, as: "unread \(api.address.origin)")
  }
}
