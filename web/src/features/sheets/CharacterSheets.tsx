import { Images } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import { texts } from "../../lib/i18n";
import { Button, toast } from "../../ui";
import { Viewer } from "../images/Viewer";

const t = texts({
  en: {
    sheets: "Character sheet",
    none: "None yet. Ask the bot to draw one, and to keep your choice in assets/character-sheet/.",
  },
  ja: {
    sheets: "キャラクターシート",
    none: "まだありません。Botに描いてもらい、選んだものを assets/character-sheet/ に置かせてください。",
  },
});

/** Opens the pictures from which a bot draws itself. */
export function CharacterSheets({ botId }: { botId: string }) {
  const [urls, setUrls] = useState<string[]>([]);
  async function open() {
    const { sheets } = await api.get("/api/bots/{botId}/character-sheet", { path: { botId } });
    if (sheets.length === 0) toast(t.none);
    setUrls(sheets.map((sheet) => sheet.url));
  }
  return (
    <>
      <Button small icon={Images} onClick={open}>
        {t.sheets}
      </Button>
      {urls.length > 0 && <Viewer urls={urls} onClose={() => setUrls([])} />}
    </>
  );
}
