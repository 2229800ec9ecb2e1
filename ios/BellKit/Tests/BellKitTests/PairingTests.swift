import Foundation
import Testing

@testable import BellKit

/// The real server as a script sees it, with an owner's token.
@MainActor
func ownersAPI() throws -> API {
  let api = API(address: try ServerAddress(environment["BELLTEAM_URL"] ?? ""), transport: NetworkTransport())
  api.deviceToken = environment["BELLTEAM_TOKEN"]
  return api
}

/// A store in the foreground, which the owner has let into the real server.
@MainActor
func pairedStore(on device: Device? = nil) async throws -> AppStore {
  var device = device ?? scratchDevice()
  device.sleep = { try await Task.sleep(for: $0 / 20) }
  let store = AppStore(device: device)
  store.enterForeground()
  try await store.connect(to: environment["BELLTEAM_URL"] ?? "")
  if store.needsPairing { try await approve(store) }
  return store
}

@MainActor
private func approve(_ store: AppStore) async throws {
  let waiting = Task { try await store.awaitApproval() }
  try await until { store.pairingCode != nil }
  let code = try #require(store.pairingCode)
  #expect(try await ownersAPI().waitingDevice(code: code.lowercased()).name == "App on iPhone")
  try await ownersAPI().approveDevice(code: code)
  try await waiting.value
}

extension ServerTests {
  @Test func aDeviceStaysPairedUntilItIsRemovedAndThenAsksAgain() async throws {
    let device = scratchDevice()
    try await pairedStore(on: device).enterBackground()
    let relaunched = AppStore(device: device)
    relaunched.enterForeground()
    try await until { relaunched.team?.connection == .live }

    try await relaunched.team?.api.unpair()
    try await until { relaunched.needsPairing }
    try await approve(relaunched)
    try await until { relaunched.team?.connection == .live && !relaunched.needsPairing }

    let api = try #require(relaunched.team?.api)
    await relaunched.signOut()
    #expect(await fault { try await api.owner() } == .unpaired)
    #expect(device.keychain["device"] == nil)
  }

  @Test func aLinkPairsOneDevice() async throws {
    let link = try #require(environment["BELLTEAM_LINK"])
    let first = AppStore(device: scratchDevice())
    try await first.connect(to: " \(link)\n")
    #expect(!first.needsPairing)
    _ = try await #require(first.team).api.owner()

    let second = AppStore(device: scratchDevice())
    #expect(await fault { try await second.connect(to: link) }?.code == "PAIRING_LINK_INVALID")
    #expect(second.team == nil)
  }
}

@MainActor
@Test func anExpiredCodeIsReplacedAndABreakInTheNetworkIsWaitedOut() async throws {
  let server = FakeServer()
  server.on("GET /api/session", .json(#"{"authenticated":false,"authMode":"local","pairable":true}"#))
  server.on(
    "POST /api/pairing", .json(#"{"status":"waiting","token":"old","code":"A"}"#),
    .json(#"{"status":"waiting","token":"new","code":"B"}"#))
  server.on(
    "GET /api/pairing", .error(-1009), .json(#"{"error":"PAIRING_NOT_FOUND"}"#, status: 404),
    .json(#"{"status":"paired"}"#))
  let device = server.device()
  let store = AppStore(device: device)
  try await store.connect(to: "nas")
  #expect(store.needsPairing)
  try await store.awaitApproval()
  #expect(!store.needsPairing && AppStore(device: device).team?.api.deviceToken == "new")
}
