import { memo } from "react";
import { type CharacterId, costumes } from "./costumes";
import { Arm, Body, Face, type Mood, signs } from "./rig";
import { usePageVisible } from "./visible";
import "./figure.css";

type Props = {
  character: CharacterId;
  mood?: Mood;
  /** In pixels. Up to 32, only the head is drawn, and it keeps still. */
  size?: number;
  /** Names the figure for screen readers. Without it the figure is decoration. */
  label?: string;
};

const largestPortrait = 32;

/** One of Lookout's characters. Only a working figure keeps moving, and only while the page can be seen. */
export const Figure = memo(function Figure({ character, mood = "idle", size = 64, label }: Props) {
  // A newer core on another host may know characters that this page does not.
  const costume = costumes[character] ?? costumes.hermes;
  const visible = usePageVisible();
  const portrait = size <= largestPortrait;
  const head = (
    <>
      {costume.head}
      <Face mood={mood} {...costume.face} />
      {costume.over}
    </>
  );
  return (
    <svg
      className="lo-figure"
      data-character={character}
      data-mood={mood}
      data-motion={costume.motion}
      data-still={portrait || !visible || undefined}
      width={size}
      height={size}
      viewBox={portrait ? "18 5 60 60" : "0 0 96 96"}
      role="img"
      aria-label={label}
      aria-hidden={label ? undefined : true}
    >
      {portrait ? (
        head
      ) : (
        <>
          <circle className="lo-figure-halo" cx="48" cy="50" r="40" fill={costume.coat} />
          {mood === "working" && <circle className="lo-figure-orbit" cx="48" cy="50" r="40" pathLength="100" />}
          <ellipse cx="48" cy="88" rx="23" ry="3.5" opacity=".14" />
          <g className="lo-figure-self">
            {costume.behind?.(mood)}
            <Body {...costume} />
            {costume.outfit}
            <Arm side="free" {...costume} />
            <Arm side="busy" {...costume}>
              {costume.prop}
            </Arm>
            <g className="lo-figure-head">{head}</g>
          </g>
          {signs[mood]}
        </>
      )}
    </svg>
  );
});
