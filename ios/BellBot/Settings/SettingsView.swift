import BellKit
import SwiftUI

struct SettingsView: View {
  @Environment(AppStore.self) private var store
  @Environment(Team.self) private var team
  @State private var editsOwner = false
  @State private var editsRules = false

  var body: some View {
    SheetFrame(title: tr("Settings", "設定")) {
      Form {
        Section {
          Button(tr("Your profile", "オーナープロフィール")) { editsOwner = true }.disabled(team.owner == nil)
          Button(tr("Rules for all bots", "ユーザー規範")) { editsRules = true }
          NavigationLink(tr("AI sign-in", "AIの認証")) { LoginsView() }
          NavigationLink(tr("Optional features", "追加機能")) { FeaturesView() }
          NavigationLink(tr("Pair another device", "別の端末をペアリング")) { ApproveDeviceView() }
          AsyncButton(team.isPaused ? tr("Resume the team", "チームを再開") : tr("Pause the team", "チームを一時停止")) {
            try await team.api.setPaused(!team.isPaused)
          }
        }
        Section(tr("Notifications", "通知")) {
          Text(store.push.summary)
          if store.push.state == .denied, let settings = URL(string: UIApplication.openNotificationSettingsURLString) {
            Link(tr("Open the system's settings", "システムの設定を開く"), destination: settings)
          }
        }
        if store.entitlement.productId != nil { Section(tr("Subscription", "購読")) { SubscriptionPrompt() } }
        server
      }
    }
    .sheet(isPresented: $editsOwner) {
      if let owner = team.owner { OwnerEditor(owner: owner).environment(team) }
    }
    .sheet(isPresented: $editsRules) { RulesEditor().environment(team) }
  }

  private var server: some View {
    Section(tr("Server", "サーバー")) {
      LabeledContent(tr("Address", "接続先"), value: team.api.address.origin)
      LabeledContent(tr("App version", "アプリの版"), value: store.device.appVersion)
      if let web = URL(string: team.api.address.origin) {
        Link(tr("Everything else is in the web app", "その他の設定はWebで"), destination: web)
      }
      AsyncButton(
        tr("Disconnect", "接続を解除"), role: .destructive,
        asking: tr("Forget this server and its login on this device?", "この端末から接続先とログインを消しますか？")
      ) { await store.signOut() }
    }
  }
}

private struct FeaturesView: View {
  @Environment(Team.self) private var team
  @State private var features = Loaded<[Feature]>()
  @State private var edited: Feature?

  var body: some View {
    Form {
      LoadStatus(of: features)
      ForEach(features.value ?? []) { feature in
        Button(action: { edited = feature }) {
          LabeledContent(feature.localTitle, value: feature.enabled ? tr("On", "オン") : tr("Off", "オフ"))
        }
        ProblemText(feature.error?.explanation)
      }
    }
    .navigationTitle(tr("Optional features", "追加機能"))
    .task(id: team.revision(of: "settings")) { features = await features.reading { try await team.api.features() } }
    .sheet(item: $edited) { feature in FeatureEditor(feature: feature).environment(team) }
  }
}

private struct FeatureEditor: View {
  @Environment(Team.self) private var team
  @State private var form: FeatureForm

  init(feature: Feature) { _form = State(initialValue: FeatureForm(feature)) }

  var body: some View {
    EditorFrame(title: form.feature.localTitle, canSave: true, save: { try await team.api.save(form) }) {
      Toggle(tr("On", "オン"), isOn: $form.isEnabled)
      ForEach(form.feature.fields, id: \.key) { field in
        Section(field.localLabel) {
          if field.secret {
            let hint = field.configured ? tr("Saved. Leave empty to keep it", "保存済み。空なら変更しません") : field.localLabel
            SecureField(hint, text: $form[value: field.key]).literalInput()
          } else {
            TextField(field.localLabel, text: $form[value: field.key]).literalInput()
          }
        }
      }
    }
  }
}
