import { t as app } from "../app/text";
import { Empty } from "../ui";
import { rooms } from "./store";

export function Welcome() {
  if (!rooms.data.value) return null;
  const title = rooms.data.value.conversations.length > 0 ? app.choose : app.welcome;
  return <Empty picture={<img src="/icon.svg" alt="" width={76} height={76} />} title={title} />;
}
