import Foundation
import Observation

/// The root of the app's state: which server, whether we may come in, and the one task that keeps the team current.
@MainActor @Observable
public final class AppStore {
  public let device: Device
  /// Nil until a server has been chosen.
  public private(set) var team: Team?
  public private(set) var needsSignIn = false
  public private(set) var needsPairing = false
  /// What the owner enters on a paired device, while `awaitApproval` runs.
  public private(set) var pairingCode: String?
  public let push: PushRegistration
  public let entitlement: Entitlement

  @ObservationIgnored private var foregroundTask: Task<Void, Never>?
  @ObservationIgnored private var isForeground = false

  public init(device: Device) {
    self.device = device
    entitlement = Entitlement(productId: device.productId)
    push = PushRegistration(device: device, entitlement: entitlement)
    push.report = { [weak self] in self?.report($0) }
    if let address = device.defaults.load("server").flatMap({ try? ServerAddress($0) }) { adopt(address) }
  }

  /// Checks that the address is a BellTeam, or an Access login in front of one, and makes it this device's server.
  /// A link from `bellteam open` also pairs the device, and so does the address of a server that is new.
  public func connect(to text: String) async throws {
    let api = API(address: try ServerAddress(text), transport: device.transport)
    var (behindAccess, unpaired) = (true, false)
    do {
      let session = try await api.session()
      let link = Pairing.linkSecret(in: text)
      if link != nil || session.admittedBy == "first_run" {
        let pairing = try await api.askToPair(name: device.kind.name, link: link)
        (api.deviceToken, behindAccess, unpaired) = (pairing.token, false, !pairing.isPaired)
      } else {
        unpaired = session.pairable == true
        behindAccess = !session.authenticated && !unpaired && session.authMode == "cloudflare"
        // Any other route has the server say why we may not come in.
        if !session.authenticated, !unpaired, !behindAccess { _ = try await api.owner() }
      }
    } catch Fault.signedOut {}
    device.defaults.save(api.address.origin, as: "server")
    device.keychain["access"] = nil
    device.keychain.save(api.deviceToken, as: "device")
    adopt(api.address)
    (needsSignIn, needsPairing) = (behindAccess, unpaired)
    resume()
  }

  /// Keeps `pairingCode` current until the owner has approved it, and then goes in.
  public func awaitApproval() async throws {
    guard let api = team?.api else { return }
    defer { pairingCode = nil }
    while true {
      do {
        let pairing = try await currentPairing(on: api)
        if pairing.isPaired { break }
        pairingCode = pairing.code
      } catch let fault as Fault where fault.isPassing && pairingCode != nil {}
      try await device.sleep(.milliseconds(1500))
    }
    needsPairing = false
    resume()
  }

  /// Asks for a code where the device has none, or its code has expired.
  private func currentPairing(on api: API) async throws -> Pairing {
    if api.deviceToken != nil, let known = try await api.pairing() { return known }
    let asked = try await api.askToPair(name: device.kind.name, link: nil)
    api.deviceToken = asked.token
    // It is saved before it counts, since the approval may come while the app is closed.
    device.keychain.save(asked.token, as: "device")
    return asked
  }

  public func signIn(accessToken: String) {
    device.keychain.save(accessToken, as: "access")
    team?.api.accessToken = accessToken
    needsSignIn = false
    resume()
  }

  /// Forgets the server and its login. Drafts and unread marks stay, for a return to the same server.
  public func signOut() async {
    guard let api = team?.api else { return }
    foregroundTask?.cancel()
    (team, needsSignIn, needsPairing) = (nil, false, false)
    device.defaults["server"] = nil
    device.keychain["access"] = nil
    device.keychain["device"] = nil
    device.avatars.keep(only: [])
    await push.unregister(from: api)
    guard api.deviceToken != nil else { return }
    do { try await api.unpair() } catch { device.log("The server still lists this device.") }
  }

  public func enterForeground() {
    isForeground = true
    resume()
  }

  public func enterBackground() {
    isForeground = false
    foregroundTask?.cancel()
  }

  /// Starts afresh: new connections, everything read again. Also how the owner retries after a lasting fault.
  public func resume() {
    foregroundTask?.cancel()
    guard isForeground, !needsSignIn, !needsPairing, let team else { return }
    device.transport.dropConnections()
    foregroundTask = Task { await team.stayCurrent() }
  }

  /// Opens what a tapped notification is about.
  public func open(_ notification: PushPayload) {
    guard let team, let conversation = notification.conversation(on: team.api.address) else { return }
    team.open(conversation, secretRequest: notification.secretRequestId)
  }

  /// Whether to show a notification that arrives while the app is in front.
  public func shows(_ notification: PushPayload) -> Bool {
    guard let team, notification.isFrom(team.api.address) else { return false }
    return team.selection == nil || notification.conversation(on: team.api.address) != team.selection
  }

  public func report(_ diagnostic: Diagnostic) {
    guard let api = team?.api else { return }
    let context = [
      "device=\(device.kind.rawValue)", "connection=\(api.address.isLocal ? "lan" : "public")",
      "app_state=\(isForeground ? "foreground" : "background")",
    ]
    Task { [device] in
      do {
        try await api.submit(diagnostic: diagnostic.fields(appVersion: device.appVersion, context: context))
      } catch {
        device.log("Diagnostic \(diagnostic.code) was not sent: \((error as? Fault)?.code ?? "cancelled")")
      }
    }
  }

  private func adopt(_ address: ServerAddress) {
    let api = API(address: address, transport: device.transport)
    api.accessToken = device.keychain.load("access")
    api.deviceToken = device.keychain.load("device")
    api.onUnpaired = { [weak self, weak api] in
      guard let self, api === team?.api else { return }
      needsPairing = true
      foregroundTask?.cancel()
    }
    api.onSignedOut = { [weak self, weak api] in
      guard let self, api === team?.api else { return }
      needsSignIn = true
      foregroundTask?.cancel()
    }
    api.onFailure = { [weak self, weak api] in
      if let self, api === team?.api, let diagnostic = Diagnostic($0) { report(diagnostic) }
    }
    team = Team(api: api, device: device, entitlement: entitlement)
  }
}
