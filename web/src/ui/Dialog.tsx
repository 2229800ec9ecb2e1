import "./overlay.css";
import { render, type ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { catchBack } from "../app/history";
import { useSteady } from "../lib/steady";
import { hasUnsaved, leaveIfAgreed } from "../lib/unsaved";
import { Button } from "./Button";
import { common } from "./text";

interface ModalProps {
  onClose: () => void;
  class: string;
  "aria-label": string;
  onKeyDown?: (event: KeyboardEvent) => void;
  children: ComponentChildren;
}

/** A bare modal, open while it is rendered. The browser keeps the focus inside it. Escape and Back close it. */
export function Modal({ onClose, ...rest }: ModalProps) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    const release = catchBack(() => dialog?.close());
    return () => {
      release();
      // Only closing gives the focus back to where it was; removing the element does not.
      dialog?.close();
    };
  }, []);

  function closed({ currentTarget: dialog }: { currentTarget: HTMLDialogElement }) {
    // The event also follows that closing, when another dialog may have taken this one's place.
    if (!dialog.isConnected) return;
    // A browser does not always let a page refuse Escape, so the dialog opens again for the question.
    if (hasUnsaved(dialog)) dialog.showModal();
    leaveIfAgreed(onClose, dialog);
  }
  return <dialog {...rest} ref={ref} onClose={closed} />;
}

interface DialogProps {
  title: string;
  onClose: () => void;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Dialog({ title, onClose, actions, children }: DialogProps) {
  const steady = useSteady<HTMLDivElement>(Boolean(actions));
  return (
    <Modal class="dialog" aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      {children}
      {actions && (
        <div class="dialog-actions" ref={steady}>
          {actions}
        </div>
      )}
    </Modal>
  );
}

/** A dialog that asks nothing, and has only a Close button. */
export function InfoDialog(props: Omit<DialogProps, "actions">) {
  return <Dialog {...props} actions={<Button onClick={props.onClose}>{common.close}</Button>} />;
}

/** Asks before a step that is hard to undo. */
export function confirm(question: { title: string; text: string; action: string; danger?: boolean }): Promise<boolean> {
  const host = document.body.appendChild(document.createElement("div"));
  return new Promise((resolve) => {
    const answer = (confirmed: boolean) => () => {
      render(null, host);
      host.remove();
      resolve(confirmed);
    };
    const actions = (
      <>
        <Button onClick={answer(false)}>{common.cancel}</Button>
        <Button variant={question.danger ? "danger" : "primary"} onClick={answer(true)}>
          {question.action}
        </Button>
      </>
    );
    render(
      <Dialog title={question.title} onClose={answer(false)} actions={actions}>
        <p class="muted">{question.text}</p>
      </Dialog>,
      host,
    );
  });
}

export const confirmDelete = (title: string, text: string) =>
  confirm({ title, text, action: common.delete, danger: true });

export const confirmDiscard = () =>
  confirm({ title: common.discardTitle, text: common.discardText, action: common.discard, danger: true });
