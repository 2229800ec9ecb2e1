import type { ComponentChildren } from "preact";
import { BotConversation } from "../features/bots/BotConversation";
import { conversationUrl, linkedMessageId, type Conversation } from "../features/conversation/conversation";
import { detailsPinned } from "../features/details/DetailsButton";
import { openIsUnlisted } from "../features/list/sections";
import { RoomConversation } from "../features/rooms/RoomConversation";
import { wide } from "../lib/viewport";
import { lazy } from "../ui";
import { findScreen, type Route } from "./Shell";
import { Welcome } from "./Welcome";

const CloneBot = lazy(() => import("../features/history/CloneBot"), "CloneBot");
const Details = lazy(() => import("../features/details/Details"), "Details");
const DocumentScreen = lazy(() => import("../features/documents/DocumentScreen"), "DocumentScreen");
const NewDocument = lazy(() => import("../features/documents/NewDocument"), "NewDocument");
const Inbox = lazy(() => import("../features/cards/Inbox"), "Inbox");
const NewBot = lazy(() => import("../features/bots/NewBot"), "NewBot");
const NewRoom = lazy(() => import("../features/rooms/NewRoom"), "NewRoom");
const SettingsMenu = lazy(() => import("../features/settings/Settings"), "SettingsMenu");
const SettingsScreen = lazy(() => import("../features/settings/Settings"), "SettingsScreen");

const routes: Route[] = [
  ["/", () => ({ main: <Welcome />, front: "side" })],
  ["/inbox", () => ({ main: <Inbox />, front: "main" })],
  ["/new/bot", () => ({ main: <NewBot />, front: "main" })],
  ["/new/clone", () => ({ main: <CloneBot />, front: "main" })],
  ...conversationRoutes("bots", (id, key) => <BotConversation key={key} id={id} />),
  ["/new/room", () => ({ main: <NewRoom />, front: "main" })],
  ...conversationRoutes("rooms", (id, key) => <RoomConversation key={key} id={id} />),
  ["/rooms/:id/documents/new", ({ id = "" }) => ({ main: <NewDocument key={id} roomId={id} />, front: "main" })],
  [
    "/rooms/:id/documents/:kind/:name",
    ({ id = "", kind = "", name = "" }) => ({
      main: <DocumentScreen key={`${id}/${kind}/${name}`} roomId={id} kind={kind} name={name} />,
      front: "main",
    }),
  ],
  ["/settings", () => ({ side: <SettingsMenu />, main: <SettingsScreen />, front: "side" })],
  [
    "/settings/:section",
    ({ section }) => ({
      side: <SettingsMenu section={section} />,
      main: <SettingsScreen section={section} />,
      front: "main",
    }),
  ],
];

export const screenAt = (path: string) => findScreen(routes, path);

/** A conversation at /kind/id, and each section of its details below that. */
function conversationRoutes(kind: Conversation["kind"], view: (id: string, key: string) => ComponentChildren): Route[] {
  const screen: Route[1] = ({ id = "", section }) => {
    const details = !openIsUnlisted.value && (section ?? (wide.value && detailsPinned.value)) && (
      <Details key={conversationUrl({ kind, id })} conversation={{ kind, id }} section={section} />
    );
    // A jump to a message opens the conversation afresh.
    return { main: view(id, `${id}/${linkedMessageId()}`), details, front: details && section ? "details" : "main" };
  };
  return [
    [`/${kind}/:id`, screen],
    [`/${kind}/:id/:section`, screen],
  ];
}
