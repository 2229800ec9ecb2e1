import BellKit
import SwiftUI

struct MessageRow: View {
  let row: Row
  let conversation: ConversationID

  @Environment(Team.self) private var team

  var body: some View {
    switch row.form {
    case .card(let card): CardView(card: card, asker: row.heading)
    case .activity: activity
    case .own: speech(isOwn: true)
    case .other: speech(isOwn: false)
    }
  }

  private var activity: some View {
    DisclosureGroup {
      VStack(alignment: .leading, spacing: 6) { contents(isOwn: false) }.frame(maxWidth: .infinity, alignment: .leading)
    } label: {
      HStack {
        if let face = row.face { AvatarView(face: face, size: 20) }
        Text(row.heading ?? "").lineLimit(1)
        if !row.notes.isEmpty { Image(systemName: "info.circle") }
      }
      .font(.footnote)
    }
    .tint(.secondary)
  }

  private func speech(isOwn: Bool) -> some View {
    HStack(alignment: .top, spacing: 8) {
      if let face = row.face { AvatarView(face: face, size: 32) }
      VStack(alignment: isOwn ? .trailing : .leading, spacing: 4) {
        if let heading = row.heading { Text(heading).font(.caption).foregroundStyle(.secondary) }
        contents(isOwn: isOwn)
      }
    }
    .padding(isOwn ? .leading : .trailing, 32)
    .frame(maxWidth: .infinity, alignment: isOwn ? .trailing : .leading)
  }

  @ViewBuilder private func contents(isOwn: Bool) -> some View {
    if let request = row.approvedRequest {
      GroupBox(tr("Approved request", "許可済みの依頼")) { SelectableText(request, isCode: true) }
    } else if !row.item.message.isEmpty {
      MessageText(row.text)
        .bubble(isOwn: isOwn, border: row.isError ? Color.red : row.face.map { team.avatars.tint(of: $0) })
    }
    if !row.imagePaths.isEmpty { ImageStack(paths: row.imagePaths) }
    if let missing = row.missingImages { Label(missing, systemImage: "photo").font(.footnote) }
    ForEach(row.files, id: \.self) { file in
      SaveButton(filename: file.name, download: { try await team.api.contents(at: file.url) }) {
        Label(file.name + " · " + Int64(file.size).formatted(.byteCount(style: .file)), systemImage: "doc")
      }
      .buttonStyle(.bordered)
    }
    Timestamp(at: row.item.at)
    ForEach(row.notes, id: \.self) { note in
      Text(note.text).font(.caption).foregroundStyle(note.isFailure ? Color.red : Color.secondary)
      ForEach(note.remedies, id: \.self) { remedy in
        AsyncButton(remedy.title) { try await team.apply(remedy, to: row.item, in: conversation) }
          .font(.caption)
          .buttonStyle(.bordered)
      }
    }
  }
}

extension View {
  func bubble(isOwn: Bool, border: Color? = nil) -> some View {
    let shape = RoundedRectangle(cornerRadius: 16)
    return padding(.horizontal, 12)
      .padding(.vertical, 8)
      .background(isOwn ? Color.accentColor.opacity(0.18) : Color(uiColor: .secondarySystemBackground), in: shape)
      .overlay { shape.strokeBorder(border ?? Color.clear).allowsHitTesting(false) }
  }
}
