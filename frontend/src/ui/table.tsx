import { ArrowDown, ArrowUp } from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import "./table.css";

export type Column<T> = {
  key: string;
  header: ReactNode;
  cell: (row: T) => ReactNode;
  /** The value to sort by. Without it the column cannot be sorted. */
  sort?: (row: T) => number | string;
  align?: "right";
  width?: number | string;
};

type Sort = { key: string; descending?: boolean };

type Props<T> = {
  label: string;
  rows: readonly T[];
  rowKey: (row: T) => string;
  columns: readonly Column<T>[];
  initialSort?: Sort;
  /** A short cut for the mouse. The keyboard needs a link or a button in a cell. */
  onRowClick?: (row: T) => void;
  selected?: string;
};

export function Table<T>({ label, rows, rowKey, columns, initialSort, onRowClick, selected }: Props<T>) {
  const [sort, setSort] = useState(initialSort);

  function click(event: MouseEvent, row: T) {
    const onControl = event.target instanceof Element && event.target.closest("a, button, input, select");
    if (!onControl) onRowClick?.(row);
  }

  return (
    <div className="lo-table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <Header key={column.key} column={column} sort={sort} onSort={setSort} />
            ))}
          </tr>
        </thead>
        <tbody>
          {sorted(rows, columns, sort).map((row) => (
            <tr
              key={rowKey(row)}
              data-clickable={onRowClick && true}
              aria-current={rowKey(row) === selected || undefined}
              onClick={(event) => click(event, row)}
            >
              {columns.map((column) => (
                <td key={column.key} data-align={column.align}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Header<T>({ column, sort, onSort }: { column: Column<T>; sort?: Sort; onSort: (sort: Sort) => void }) {
  const active = sort?.key === column.key ? sort : undefined;
  const Arrow = active?.descending ? ArrowDown : ArrowUp;
  // Figures, which are aligned right, are first shown largest first.
  const next = { key: column.key, descending: active ? !active.descending : column.align === "right" };
  return (
    <th
      scope="col"
      data-align={column.align}
      style={{ width: column.width }}
      aria-sort={active && (active.descending ? "descending" : "ascending")}
    >
      {column.sort ? (
        <button type="button" onClick={() => onSort(next)}>
          {column.header}
          {active && <Arrow size={12} />}
        </button>
      ) : (
        column.header
      )}
    </th>
  );
}

function sorted<T>(rows: readonly T[], columns: readonly Column<T>[], sort?: Sort): readonly T[] {
  const valueOfRow = columns.find((column) => column.key === sort?.key)?.sort;
  if (!valueOfRow) return rows;
  return rows.toSorted((first, second) => {
    const [a, b] = [valueOfRow(first), valueOfRow(second)];
    const order = typeof a === "number" && typeof b === "number" ? a - b : String(a).localeCompare(String(b));
    return sort?.descending ? -order : order;
  });
}
