import Foundation

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

/// The client of one server. Routes.swift has its calls.
///
/// A call throws a `Fault`, or `CancellationError` once its task is cancelled, even if the answer had arrived: so a
/// stale result is never applied.
@MainActor
public final class API {
  public let address: ServerAddress
  let transport: any Transport
  /// Cloudflare Access's token.
  var accessToken: String?
  /// The token that this device got by pairing.
  var deviceToken: String?
  var onSignedOut: () -> Void = {}
  var onUnpaired: () -> Void = {}
  var onFailure: (FailedRequest) -> Void = { _ in }

  /// Reads that have failed and not worked since. Their retries are no news.
  private var failing: Set<Route> = []

  init(address: ServerAddress, transport: any Transport) { (self.address, self.transport) = (address, transport) }

  struct Call {
    var method = "GET"
    var route: Route
    var body: (any Encodable & Sendable)?
    var idempotencyKey: String?
    /// What a failure costs the owner. Nil where the caller reports it, or nobody should.
    var impact: Impact?

    static func get(_ route: Route, impact: Impact? = .stale) -> Self { Self(route: route, impact: impact) }

    static func write(
      _ method: String, _ route: Route, _ body: (any Encodable & Sendable)? = nil, impact: Impact? = .blocked
    ) -> Self {
      Self(method: method, route: route, body: body, impact: impact)
    }
  }

  @discardableResult
  func send(_ call: Call) async throws -> Data { try await perform(call) { $0 } }

  func value<Value: Decodable & Sendable>(_ call: Call) async throws -> Value {
    try await perform(call) { try await JSON.decodeAside($0) }
  }

  func value<Value: Decodable & Sendable>(_ key: String, _ call: Call) async throws -> Value {
    try await perform(call) { try await (JSON.decodeAside($0) as Wrapped<Value>).value(key) }
  }

  func request(_ route: Route) throws -> URLRequest {
    guard route.text.hasPrefix("/"), let url = URL(string: address.origin + route.text) else {
      throw Fault.network(URLError.badURL.rawValue)
    }
    // The time counts from the last byte, so on the event stream it is the watchdog for the server's pings.
    var request = URLRequest(url: url, timeoutInterval: 60)
    request.setValue(language, forHTTPHeaderField: "Accept-Language")
    request.setValue(accessToken.map { "CF_Authorization=\($0)" }, forHTTPHeaderField: "Cookie")
    request.setValue(deviceToken.map { "Bearer \($0)" }, forHTTPHeaderField: "Authorization")
    return request
  }

  /// What an answer other than 2xx means.
  func fault(of answer: Answer) -> Fault {
    struct Refusal: Decodable {
      let error: String
      let message: String?
    }
    let refusal: Refusal? = try? JSON.decode(answer.body)
    if refusal?.error == "PAIRING_REQUIRED" {
      onUnpaired()
      return .unpaired
    }
    let isRedirect = (300..<400).contains(answer.status)
    if answer.status == 401 || address.isSecure && (isRedirect || answer.status == 403 && refusal == nil) {
      onSignedOut()
      return .signedOut
    }
    if refusal == nil, answer.status < 500, answer.status != 413, answer.status != 429 { return answer.malformed }
    return .refused(status: answer.status, code: refusal?.error, message: refusal?.message)
  }

  private func perform<Value: Sendable>(_ call: Call, decode: @MainActor (Data) async throws -> Value) async throws
    -> Value
  {
    let start = ContinuousClock.now
    do {
      let answer = try await exchange(call)
      guard answer.isSuccess else { throw fault(of: answer) }
      let value: Value
      do { value = try await decode(answer.body) } catch { throw answer.malformed }
      try Task.checkCancellation()
      failing.remove(call.route)
      return value
    } catch let fault as Fault {
      try Task.checkCancellation()
      if let impact = call.impact, call.method != "GET" || failing.insert(call.route).inserted {
        onFailure(FailedRequest(fault: fault, module: call.route.module, impact: impact, elapsed: .now - start))
      }
      throw fault
    }
  }

  private func exchange(_ call: Call) async throws -> Answer {
    var request = try request(call.route)
    request.httpMethod = call.method
    request.setValue(call.idempotencyKey, forHTTPHeaderField: "Idempotency-Key")
    if let body = call.body {
      request.httpBody = try await JSON.encodeAside(body)
      request.setValue("application/json", forHTTPHeaderField: "Content-Type")
      // A send is answered only once the bot's CLI has started and taken it.
      request.timeoutInterval = 180
    }
    try Task.checkCancellation()
    do {
      return try await Answer(transport.open(request))
    } catch let fault as Fault where fault == .connectionLost && call.method == "GET" {
      // The server closed a pooled connection just as we reused it.
      return try await Answer(transport.open(request))
    }
  }
}

/// A response, as far as it has come.
struct Answer {
  var status = 0
  var contentType = ""
  var body = Data()

  var isSuccess: Bool { (200..<300).contains(status) }
  var malformed: Fault { .malformed(status: status, contentType: contentType) }

  mutating func add(_ part: ResponsePart) {
    switch part {
    case .head(let status, let contentType): (self.status, self.contentType) = (status, contentType)
    case .body(let data): body += data
    }
  }
}

extension Answer {
  init(_ response: Response) async throws {
    for try await part in response { add(part) }
    try Task.checkCancellation()
  }
}
