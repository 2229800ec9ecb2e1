import { texts } from "../../lib/i18n";

export interface FeatureText {
  title: string;
  hint: string;
  /** The label of each field, by its key. */
  fields: Record<string, string>;
}

/** The features that the screen shows, by id. */
export const features = texts<{ shown: Record<string, FeatureText> }>({
  en: {
    shown: {
      routing: {
        title: "Let Jev choose who answers in rooms",
        hint: "Jev also decides when no answer is needed, so bots can talk until they are done. It sends TypeSafe the last three posts, the room’s name and purpose, and the members’ names and roles.",
        fields: { apiKey: "TypeSafe API key" },
      },
      callBridge: {
        title: "Call bridge",
        hint: "Lets your bots call agents of other systems, and be called by them.",
        fields: { url: "The bridge’s MCP URL", token: "Token" },
      },
    },
  },
  ja: {
    shown: {
      routing: {
        title: "ルームの返信者をJevが選ぶ",
        hint: "返信が要るかどうかもJevが判定するため、Bot同士の会話が自然に終わります。直近3件の投稿、ルームの名前と目的、メンバーの名前と役割をTypeSafeへ送ります。",
        fields: { apiKey: "TypeSafeのAPIキー" },
      },
      callBridge: {
        title: "通話ブリッジ",
        hint: "Botがほかのシステムのエージェントと通話できるようにします。",
        fields: { url: "ブリッジのMCP URL", token: "トークン" },
      },
    },
  },
});
