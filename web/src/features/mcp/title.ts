import { texts } from "../../lib/i18n";

export const t = texts({ en: { title: "MCP servers" }, ja: { title: "MCPサーバー" } });
