import "./avatar-field.css";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Avatar, Button, common, FilePicker, toastFault, type Bound, type Face } from "../../ui";
import { Cropper } from "./Cropper";
import { decode } from "./prepare";
import { t } from "./text";

/** Its value is the address of the image, or "" for none. A new one is a data URL. */
interface Props extends Bound {
  face: Omit<Face, "src">;
  /** More buttons. */
  children?: ComponentChildren;
}

export function AvatarField({ face, value, onChange, children }: Props) {
  const [picture, setPicture] = useState<ImageBitmap>();
  const close = () => setPicture(undefined);
  const crop = ([file]: File[]) => file && void decode(file).then(setPicture, toastFault);
  const use = (cropped: string) => {
    onChange(cropped);
    close();
  };
  return (
    <div class="avatar-field" role="group" aria-label={t.avatar}>
      <Avatar face={{ ...face, src: value }} size={72} />
      <div class="cluster">
        <FilePicker accept="image/*" onPick={crop}>
          {(open) => (
            <Button small onClick={open}>
              {t.choose}
            </Button>
          )}
        </FilePicker>
        {children}
        {value && (
          <Button small variant="quiet" onClick={() => onChange("")}>
            {common.remove}
          </Button>
        )}
      </div>
      {picture && <Cropper picture={picture} onDone={use} onCancel={close} />}
    </div>
  );
}
