import { Compass } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { Button, Empty } from "../ui";
import { t } from "./text";

export function NotFound({ title = t.notFound, children }: { title?: string; children?: ComponentChildren }) {
  return (
    <Empty icon={Compass} title={title}>
      {children}
      <Button href="/">{t.toList}</Button>
    </Empty>
  );
}
