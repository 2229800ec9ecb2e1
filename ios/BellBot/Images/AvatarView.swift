import BellKit
import SwiftUI

struct AvatarView: View {
  let face: Face
  let size: CGFloat
  var presence: Presence?
  /// What an editor is about to save.
  var change = AvatarChange.keep

  @Environment(Team.self) private var team

  var body: some View {
    ZStack {
      if let image {
        Image(uiImage: image).resizable().scaledToFill()
      } else {
        Color(botColor: face.color)
        Text(String(face.name.prefix(1))).font(.system(size: size * 0.42, weight: .semibold)).foregroundStyle(.white)
      }
    }
    .frame(width: size, height: size)
    .clipShape(RoundedRectangle(cornerRadius: size * 0.36))
    .accessibilityHidden(true)
    .overlay(alignment: .bottomTrailing) {
      if let presence { PresenceDot(presence: presence) }
    }
  }

  private var image: UIImage? {
    switch change {
    case .keep: return team.avatars.look(of: face)?.image
    case .remove: return nil
    case .replace(let upload): return UIImage(data: upload.data)
    }
  }
}

private struct PresenceDot: View {
  let presence: Presence

  var body: some View {
    Image(systemName: "circle.fill")
      .font(.system(size: 11))
      .foregroundStyle(presence == .working ? Color.red : presence == .idle ? Color.green : Color.gray)
      .symbolEffect(.pulse, isActive: presence == .working)
      .padding(1)
      .background(Color(uiColor: .systemBackground), in: Circle())
      .accessibilityLabel(presence.title)
  }
}

extension Avatars {
  struct Look {
    let image: UIImage
    let tint: Color?
  }

  /// Decoded once for each version.
  private static var looks: [String: Look] = [:]

  func look(of face: Face) -> Look? {
    guard let picture = picture(of: face) else { return nil }
    if Self.looks[picture.version] == nil, let image = UIImage(data: picture.data) {
      let tint = dominantColor(rgba: image.sample).map { Color(red: $0.x, green: $0.y, blue: $0.z) }
      Self.looks[picture.version] = Look(image: image, tint: tint)
    }
    return Self.looks[picture.version]
  }

  /// The colour of a speaker's bubbles in a room.
  func tint(of face: Face) -> Color { look(of: face)?.tint ?? Color(botColor: face.color) }
}

extension Color {
  init(botColor name: String) {
    let colors: [String: Color] = [
      "rose": .pink, "indigo": .indigo, "violet": .purple, "aqua": .teal, "copper": .brown, "moss": .green,
      "plum": Color(red: 0.66, green: 0.15, blue: 0.58), "navy": Color(red: 0.15, green: 0.25, blue: 0.45),
      "brass": .orange,
    ]
    self = colors[name] ?? .gray
  }
}
