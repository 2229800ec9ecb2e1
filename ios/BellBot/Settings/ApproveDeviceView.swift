import BellKit
import SwiftUI

/// Takes the code that a new device shows, says which device that is, and lets it in.
struct ApproveDeviceView: View {
  @Environment(Team.self) private var team
  @Environment(\.dismiss) private var dismiss
  @State private var code = ""
  @State private var waiting: WaitingDevice?

  var body: some View {
    Form {
      if let waiting {
        confirmation(of: waiting)
      } else {
        TextField(tr("The code on the new device", "新しい端末のコード"), text: $code).literalInput()
        AsyncButton(tr("Next", "次へ")) { waiting = try await team.api.waitingDevice(code: code) }.disabled(code.isEmpty)
      }
    }
    .navigationTitle(tr("Pair another device", "別の端末をペアリング"))
  }

  private func confirmation(of device: WaitingDevice) -> some View {
    Section {
      LabeledContent(device.name, value: device.address)
      if device.fromServer {
        ProblemText(tr("This comes from the server itself, so it may be a bot.", "サーバー自身からの要求です。Botの可能性があります。"))
      }
      AsyncButton(tr("Let it in", "許可する")) {
        try await team.api.approveDevice(code: code)
        dismiss()
      }
    } footer: {
      Text(tr("It will be able to do everything that you can.", "この端末は、あなたと同じ操作をすべて行えるようになります。"))
    }
  }
}
