import { X } from "lucide-react";
import { useEffect, useState } from "react";
import { Button, IconButton, Prose, ToneIcon } from "@/ui";
import { dismissToast, type Toast, toasts } from "@/ui/toast";

export function Toaster() {
  return (
    <div className="lo-toasts" role="status" aria-label="Messages">
      {toasts.useValue().map((toast) => (
        <Message key={toast.id} {...toast} />
      ))}
    </div>
  );
}

function Message({ id, text, tone, action }: Toast) {
  const [held, setHeld] = useState(false);
  const lifeMs = action || tone === "bad" ? 10_000 : 4000;
  useEffect(() => {
    if (held) return;
    const timer = setTimeout(() => dismissToast(id), lifeMs);
    return () => clearTimeout(timer);
  }, [id, held, lifeMs]);

  function act() {
    dismissToast(id);
    action?.run();
  }
  return (
    <div className="lo-toast" onPointerEnter={() => setHeld(true)} onPointerLeave={() => setHeld(false)}>
      <ToneIcon tone={tone} />
      <p>
        <Prose text={text} />
      </p>
      {action && (
        <Button small onClick={act}>
          {action.label}
        </Button>
      )}
      <IconButton small icon={X} label="Dismiss" onClick={() => dismissToast(id)} />
    </div>
  );
}
