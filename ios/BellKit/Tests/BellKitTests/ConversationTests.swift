import Foundation
import Testing

@testable import BellKit

private let mio = ConversationID.bot("mio")
private let messages = "GET /api/bots/mio/messages"

@MainActor
struct TimelineTests {
  let server = FakeServer()
  let timeline: Timeline

  init() throws { timeline = Timeline(mio, api: API(address: try ServerAddress("nas"), transport: server)) }

  private var numbers: [Int] { timeline.items.map(\.sequence) }
  private var queries: [String?] { server.requests(to: messages).map(\.url?.query) }

  @Test func opensOnTenAndPagesBackByTwenty() async throws {
    server.on(messages, .json(pageJSON(31...40, more: true)), .error(-1004), .json(pageJSON(11...30, more: true)))
    try await timeline.catchUp()
    timeline.accept(try decode(itemJSON(3)))
    await timeline.loadOlder()
    #expect(numbers == Array(31...40) && timeline.olderFault == .network(-1004))
    await timeline.loadOlder()
    #expect(numbers == Array(11...40) && timeline.olderFault == nil)
    #expect(queries == ["limit=10&before=", "limit=20&before=m31", "limit=20&before=m31"])
  }

  @Test func anItemAnnouncedAfterABreakDoesNotHideTheGapBeforeIt() async throws {
    server.on(messages, .json(pageJSON(1...2)), .json(pageJSON(4...6)))
    try await timeline.catchUp()
    timeline.accept(try decode(itemJSON(3, #""delivery":"running""#)))
    timeline.noteBreak()
    timeline.accept(try decode(itemJSON(6)))
    server.on(messages + "/m3", .json(#"{"item":\#(itemJSON(3, #""delivery":"failed""#))}"#))
    try await timeline.catchUp()
    #expect(queries.last == "after=m3" && numbers == Array(1...6))
    #expect(timeline.items[2].delivery == "failed")
  }

  @Test func aSlowPageDoesNotUndoWhatWasAnnouncedMeanwhile() async throws {
    server.on(messages, .held)
    let reading = Task { try await timeline.catchUp() }
    try await until { server.isHolding(messages) }
    timeline.accept(try decode(itemJSON(2, #""delivery":"delivered""#)))
    timeline.accept(try decode(itemJSON(3)))
    try await server.release(messages, .json(pageJSON(1...2)))
    try await reading.value
    #expect(numbers == [1, 2, 3] && timeline.items[1].delivery == "delivered")
  }

  @Test func aSearchHitIsPagedBackTo() async throws {
    server.on(
      messages, .json(pageJSON(8...9, more: true)), .json(pageJSON(5...7, more: true)),
      .json(pageJSON(2...4, more: true)))
    await timeline.seek("m3")
    try await timeline.catchUp()
    #expect(timeline.sought == "m3" && numbers == Array(2...9))
  }
}

@MainActor
struct DraftTests {
  let server = FakeServer()
  let post = "POST /api/bots/mio/messages"

  private var keys: [String?] { server.requests(to: post).map { $0.value(forHTTPHeaderField: "Idempotency-Key") } }

  @Test func aSendLeavesTheBoxAtOnceAndComesBackWhenRefused() async throws {
    let draft = try #require(AppStore(device: server.device()).team).draft(for: mio)
    let image = Upload(mime: "image/png", data: Data([1]))
    server.on(post, .held, .json("{}"))
    draft.text = " first\n"
    draft.attach(image)
    draft.send()
    #expect(draft.text == "" && draft.images == [] && draft.isSending)
    draft.text = "second"
    draft.send()
    draft.text = "third"

    try await server.release(post, .json(#"{"error":"BOT_SEND_BUSY","message":"Wait."}"#, status: 409))
    await draft.finishSending()
    #expect(draft.text == "first\nsecond\nthird" && draft.images == [image] && !draft.isSending)
    #expect(draft.problem == "Could not send (BOT_SEND_BUSY). Wait." && keys.count == 1)
  }

  @Test func aSendInDoubtGoesAgainUnderItsKeyEvenAfterARelaunch() async throws {
    let device = server.device()
    server.on(post, .error(-1001), .held, .json(#"{"error":"BOT_SEND_BUSY"}"#, status: 409), .json("{}"))
    let draft = try #require(AppStore(device: device).team).draft(for: mio)
    draft.text = "hello"
    draft.send()
    await draft.finishSending()
    draft.send()
    try await until { server.isHolding(post) }

    let relaunched = try #require(AppStore(device: device).team)
    #expect(relaunched.draft(for: mio).text == "hello" && relaunched.draft(for: .room("mio")).text == "")
    for _ in 0..<2 {
      relaunched.send(in: mio)
      await relaunched.finishSending()
    }
    // A key that was refused would only get the same refusal.
    #expect(keys.map { $0 == keys[0] } == [true, true, true, false])
    #expect(AppStore(device: device).team?.draft(for: mio).text == "")
  }

  @Test func whatIsTooLargeStaysInTheBox() throws {
    let draft = try #require(AppStore(device: server.device()).team).draft(for: mio)
    draft.attach(Upload(mime: "image/gif", data: Data(count: Upload.largest + 1)))
    #expect(draft.images.isEmpty && draft.problem?.contains("25 MiB") == true)
    let image = Upload(mime: "image/gif", data: Data(count: Upload.largest))
    for _ in 0..<3 { draft.attach(image) }
    draft.send()
    #expect(draft.images.count == 3 && !draft.isSending && draft.problem?.contains("96 MiB") == true)
  }

  @Test func aRoomThatCouldNotBeDeletedKeepsItsDraft() async throws {
    let (_, team) = try await server.start()
    let room = ConversationID.room("plans")
    team.selection = room
    team.draft(for: room).text = "unsent"
    server.on("DELETE /api/rooms/plans", .json(#"{"error":"DISK_FULL"}"#, status: 503), .json("", status: 204))
    #expect(await fault { try await team.delete(room) }?.code == "DISK_FULL")
    #expect(team.selection == room && team.draft(for: room).text == "unsent")
    try await team.delete(room)
    #expect(team.selection == nil && team.rooms == [] && team.draft(for: room).text == "")
  }

  @Test func aBuildThatSellsASubscriptionAsksForItExceptWithTheGuide() async throws {
    #expect(Entitlement(productId: " ").isEntitled)
    var device = server.device()
    device.productId = "monthly"
    server.on("GET /api/setup", .json(#"{"phase":"ready","guideBotId":"guide","complete":false}"#))
    let (store, team) = try await server.start(device)
    store.entitlement.update([
      .init(productId: "other", signed: "", isRevoked: false), .init(productId: "monthly", signed: "", isRevoked: true),
    ])
    team.draft(for: mio).text = "hello"
    team.send(in: mio)
    #expect(team.draft(for: mio).text == "hello" && team.mayUse(.bot("guide")))
    #expect(await fault { try await team.save(ScheduleForm(nil), of: mio) } == .local(Entitlement.requirement))

    store.entitlement.update([.init(productId: "monthly", signed: "", isRevoked: false)])
    #expect(team.mayUse(mio))
  }
}

@MainActor
struct TeamTests {
  let server = FakeServer()

  private func recent(_ minute: Int, incoming: String) -> String {
    #""lastIncomingId":"\#(incoming)","recent":{"message":"a\n b","image":false,"at":"2026-01-05T09:0\#(minute):00.000Z"}"#
  }

  private func list(_ json: String, until condition: @MainActor () -> Bool) async throws {
    server.on("GET /api/bots", .json(json))
    server.announce("changed", #"{"kind":"bots","id":""}"#)
    try await until { condition() }
  }

  @Test func theLatestActionComesFirstAndOnlyWhatCameUnseenIsUnread() async throws {
    server.on(
      "GET /api/bots",
      .json(botsJSON(["a": "", "b": "", "mio": recent(1, incoming: "m1"), "z": recent(2, incoming: "z1")])))
    server.on(messages, .json(pageJSON([1])))
    let (_, team) = try await server.start()
    #expect(team.entries(.bots).map(\.id.id) == ["z", "mio", "a", "b"])
    #expect(team.entries(.bots, matching: " ＭＩ").map(\.preview) == ["a b"])
    #expect(!team.entries(.bots).contains { $0.isUnread })

    // The owner reads m2 and leaves before the list knows of it.
    team.selection = mio
    try await until { team.timeline?.isLoaded == true }
    server.announce(item: itemJSON(2))
    try await until { team.timeline?.items.count == 2 }
    team.selection = nil
    try await list(botsJSON(["mio": recent(3, incoming: "m2"), "z": recent(4, incoming: "z2")])) {
      team.bots?.count == 2
    }
    #expect(team.entries(.bots).map(\.isUnread) == [true, false])
    team.selection = .bot("z")
    #expect(team.entries(.bots).map(\.isUnread) == [false, false])

    try await list(botsJSON(["mio": ""])) { team.selection == nil }
  }

  @Test func anAvatarIsFetchedOnceForEachVersion() async throws {
    let (device, route) = (server.device(), "GET /api/bots/mio/avatar")
    server.on("GET /api/bots", .json(botsJSON(["mio": ""], version: "v1")))
    server.on(route, .json("one"), .json("two"))
    for _ in 0..<2 {
      let (store, team) = try await server.start(device)
      try await until { team.bot("mio").flatMap { team.avatars.picture(of: $0.face) }?.data == Data("one".utf8) }
      store.enterBackground()
    }
    let (store, _) = try await server.start(device)
    try await list(botsJSON(["mio": ""], version: "v2")) { device.avatars.picture(ofBot: "mio") == Data("two".utf8) }
    #expect(server.requests(to: route).map(\.url?.query) == ["v=v1", "v=v2"])
    await store.signOut()
    #expect(device.avatars.picture(ofBot: "mio") == nil)
  }

  @Test func aNotificationOpensItsConversationOrItsSecretAndOnlyFromOurServer() async throws {
    let (store, team) = try await server.start()
    func push(_ fields: [String: Any]) throws -> PushPayload {
      let usual: [String: Any] = [
        "server": "https://team.example", "kind": "reply", "botId": "mio", "roomId": NSNull(),
      ]
      return try #require(PushPayload(userInfo: ["bellteam": usual.merging(fields) { $1 }]))
    }
    let (foreign, inRoom) = (try push(["server": "https://other.example"]), try push(["roomId": "plans"]))
    store.open(foreign)
    #expect(team.selection == nil && !store.shows(foreign) && PushPayload(userInfo: ["bellteam": 1]) == nil)
    #expect(store.shows(try push(["kind": "notice", "botId": NSNull()])))
    store.open(inRoom)
    #expect(team.selection == .room("plans") && !store.shows(inRoom))

    let card =
      #"{"card":{"id":"s","botId":"mio","kind":"secret","status":"open","title":"","reason":"","detail":"","options":[]}}"#
    server.on("GET /api/cards/s", .json(card))
    store.open(try push(["kind": "secret_request", "requestId": "s"]))
    #expect(team.timeline?.items == [])
    try await until { team.presentedSecret?.id == "s" && team.timeline?.isLoaded == true }

    server.on("GET /api/cards/s", .json(card.replacing("open", with: "answered")))
    server.on(messages, .json(pageJSON([9])))
    store.open(try push([:]))
    try await until { team.presentedSecret == nil && team.timeline?.items.last?.id == "m9" }
  }

  @Test func anErrorShowsOnceAndWithoutAitermsCode() async throws {
    let (_, team) = try await server.start()
    let failed = #""direction":"outgoing","delivery":"failed","reason":"AITERM_TURN_ERROR","reasonMessage":"text""#
    let items = [
      itemJSON(1, failed),
      itemJSON(2, #""reason":"AITERM_TURN_ERROR""#, kind: "interim"),
      itemJSON(3, #""reason":"CONVERSATION_LOST""#, kind: "interim"),
      itemJSON(4, failed),
    ]
    server.on(messages, .json(#"{"has_more":false,"items":[\#(items.joined(separator: ","))]}"#))
    team.selection = mio
    try await until { team.timeline?.items.count == 4 }
    let rows = try #require(team.timeline).items.map { team.row($0, in: mio) }
    #expect(rows.map { $0.notes.map(\.text) } == [["Not delivered"], [], [], ["text"]])
    #expect(rows.map(\.isError) == [false, true, false, false])

    server.on("POST /api/bots/mio/messages", .json(#"{"error":"AITERM_UNUSABLE","message":"No tmux."}"#, status: 500))
    team.draft(for: mio).text = "hello"
    team.send(in: mio)
    try await until { team.draft(for: mio).problem == "Could not send. No tmux." }
  }

  @Test func unknownSendersAndKindsShowSensibly() async throws {
    let (_, team) = try await server.start()
    let guest = #""sender":{"id":"guest:7","name":"Visitor"},"guest":{"type":"newer"},"newer":[1]"#
    let post = team.row(try decode(itemJSON(1, guest)), in: .room("plans"))
    #expect(post.form == .other && post.face == Face(name: "Visitor (guest)") && post.heading == "Visitor (guest)")
    let newer = team.row(try decode(itemJSON(2, guest, kind: "newer")), in: .room("plans"))
    #expect(newer.form == .activity && newer.heading == "Visitor (guest): text")

    let unrouted =
      #""sender":{"id":"user","name":""},"routing":{"status":"failed","responders":[],"errorMessage":"No Jev."}"#
    let own = team.row(try decode(itemJSON(3, unrouted)), in: .room("plans"))
    #expect(own.form == .own)
    #expect(own.notes == [.init(text: "No Jev.", isFailure: true, remedies: [.ask(botId: "mio", name: "Mio")])])
  }

  @Test func aServerNeedsSetupOnlyWhileItHasNoBotButTheGuide() async throws {
    server.on("GET /api/setup", .json(#"{"phase":"authenticate","guideBotId":"mio","complete":false}"#))
    let (_, team) = try await server.start()
    #expect(team.needsSetup)
    try await list(botsJSON(["mio": "", "ren": ""])) { !team.needsSetup }
  }

  @Test func thePreviewHasAConversationToShow() async throws {
    let team = try #require(AppStore.preview(on: .mac).team)
    team.selection = mio
    try await until { team.timeline?.items.count == 3 && team.owner != nil && team.connection == .live }
  }
}
