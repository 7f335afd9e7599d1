import { ChevronDown, CircleAlert, Search } from "lucide-react";
import { type ComponentProps, createContext, type ReactNode, useContext, useId } from "react";
import { cx } from "./tone";
import "./form.css";

type Wiring = { id?: string; "aria-describedby"?: string; "aria-invalid"?: boolean };

/** Ties a control to the label, help and error of the Field or OptionRow around it. */
const Labelled = createContext<Wiring>({});

function useWiring(error: ReactNode) {
  const id = useId();
  return { id, "aria-describedby": `${id}-help`, "aria-invalid": error ? true : undefined };
}

function Problem({ children }: { children: ReactNode }) {
  if (!children) return null;
  return (
    <div className="lo-problem" role="alert">
      <CircleAlert size={13} />
      <span>{children}</span>
    </div>
  );
}

type FieldProps = { label: ReactNode; hint?: ReactNode; error?: ReactNode; children: ReactNode };

export function Field({ label, hint, error, children }: FieldProps) {
  const wiring = useWiring(error);
  return (
    <div className="lo-field">
      <label htmlFor={wiring.id}>{label}</label>
      <Labelled.Provider value={wiring}>{children}</Labelled.Provider>
      <div id={wiring["aria-describedby"]} className="lo-help">
        {hint}
        <Problem>{error}</Problem>
      </div>
    </div>
  );
}

type OptionRowProps = { title: ReactNode; description?: ReactNode; error?: ReactNode; children?: ReactNode };

/** A setting or an action, explained on the left, with its control on the right. */
export function OptionRow({ title, description, error, children }: OptionRowProps) {
  const wiring = useWiring(error);
  return (
    <div className="lo-option">
      <div className="lo-option-text">
        <label htmlFor={wiring.id}>{title}</label>
        <div id={wiring["aria-describedby"]} className="lo-help">
          {description}
          <Problem>{error}</Problem>
        </div>
      </div>
      <div className="lo-option-control">
        <Labelled.Provider value={wiring}>{children}</Labelled.Provider>
      </div>
    </div>
  );
}

export function Input({ mono, className, ...rest }: ComponentProps<"input"> & { mono?: boolean }) {
  return (
    <input
      className={cx("lo-input", className)}
      data-mono={mono || undefined}
      spellCheck={false}
      autoComplete="off"
      {...useContext(Labelled)}
      {...rest}
    />
  );
}

export function Textarea({ mono, className, ...rest }: ComponentProps<"textarea"> & { mono?: boolean }) {
  return (
    <textarea
      className={cx("lo-input", className)}
      data-mono={mono || undefined}
      rows={3}
      spellCheck={false}
      {...useContext(Labelled)}
      {...rest}
    />
  );
}

type SearchProps = Omit<ComponentProps<"input">, "onChange"> & {
  value: string;
  onChange: (text: string) => void;
  label: string;
};

/** The page's search box, which the / key focuses. */
export function SearchInput({ onChange, label, ...rest }: SearchProps) {
  return (
    <div className="lo-search">
      <Search size={14} />
      <Input
        type="search"
        aria-label={label}
        placeholder={label}
        onChange={(event) => onChange(event.target.value)}
        {...rest}
      />
    </div>
  );
}

type SelectProps<T> = {
  value: T;
  onChange: (value: T) => void;
  options: readonly { value: T; label: string }[];
  label?: string;
  disabled?: boolean;
};

export function Select<T extends string>({ value, onChange, options, label, disabled }: SelectProps<T>) {
  return (
    <div className="lo-select">
      <select
        className="lo-input"
        aria-label={label}
        value={value}
        disabled={disabled}
        onChange={(event) => onChange(event.target.value as T)}
        {...useContext(Labelled)}
      >
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
      <ChevronDown size={14} />
    </div>
  );
}

type ToggleProps = { checked: boolean; onChange: (checked: boolean) => void; disabled?: boolean };

export function Switch({ checked, onChange, label, disabled }: ToggleProps & { label?: string }) {
  return (
    <button
      type="button"
      role="switch"
      className="lo-switch"
      aria-checked={checked}
      aria-label={label}
      disabled={disabled}
      onClick={() => onChange(!checked)}
      {...useContext(Labelled)}
    />
  );
}

export function Checkbox({ checked, onChange, label, disabled }: ToggleProps & { label: ReactNode }) {
  return (
    <label className="lo-checkbox">
      <input
        type="checkbox"
        checked={checked}
        disabled={disabled}
        onChange={(event) => onChange(event.target.checked)}
      />
      <span>{label}</span>
    </label>
  );
}
