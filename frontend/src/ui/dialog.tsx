import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { Button, IconButton } from "./button";
import { cx } from "./tone";
import "./dialog.css";

type ModalProps = {
  onClose: () => void;
  className?: string;
  children: ReactNode;
  "aria-label"?: string;
  "aria-labelledby"?: string;
};

/** A bare modal, open while it is mounted. The browser traps the focus and gives it back. */
export function Modal({ onClose, className, children, ...name }: ModalProps) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input, textarea, select")?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      className={cx("lo-dialog", className)}
      onCancel={onClose}
      onMouseDown={(event) => event.target === ref.current && onClose()}
      {...name}
    >
      {children}
    </dialog>
  );
}

type DialogProps = { open: boolean; onClose: () => void; title: string; actions?: ReactNode; children: ReactNode };

export function Dialog({ open, onClose, title, actions, children }: DialogProps) {
  const id = useId();
  if (!open) return null;
  return (
    <Modal onClose={onClose} aria-labelledby={id}>
      <div className="lo-dialog-head">
        <h2 id={id}>{title}</h2>
        <IconButton small icon={X} label="Close" onClick={onClose} />
      </div>
      <div className="lo-dialog-body">{children}</div>
      {actions && <div className="lo-dialog-actions">{actions}</div>}
    </Modal>
  );
}

type ConfirmProps = Omit<DialogProps, "actions"> & {
  action: string;
  onConfirm: () => void;
  danger?: boolean;
  busy?: boolean;
};

/** Asks before an action. The caller closes it when the action is done. */
export function Confirm({ action, onConfirm, danger, busy, ...dialog }: ConfirmProps) {
  const actions = (
    <>
      <Button onClick={dialog.onClose}>Cancel</Button>
      <Button variant={danger ? "danger" : "primary"} busy={busy} onClick={onConfirm}>
        {action}
      </Button>
    </>
  );
  return <Dialog {...dialog} actions={actions} />;
}
