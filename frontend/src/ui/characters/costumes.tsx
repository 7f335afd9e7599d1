import type { Schemas } from "@/api/types";
import { Both, type Costume, Face, Line, paint, Skull, Soft, Spark } from "./rig";

const { ink, cream, gold, brass, wood, rose, steel, sky, red } = paint;

const nose = (color: string, y = 46) => <Soft d={`M46.3 ${y}h3.4l-1.7 1.6z`} color={color} round={2} />;

/** An owl with a globe. */
const owl: Costume = {
  fur: "#4f93b8",
  coat: "#3f7ca1",
  outfit: (
    <>
      <ellipse cx="48" cy="71" rx="11" ry="12.5" fill="#d9edf5" />
      <Line d="m42 67 2 2 2-2m4 0 2 2 2-2m-8 7 2 2 2-2" color="#4f93b8" width={1.4} />
      <Both>
        <Line d="M39 85v2.5m4-2.5v2.5" color={gold} width={3.4} />
      </Both>
    </>
  ),
  head: (
    <>
      <Both>
        <Soft d="M25 17q7 5 16 6L29 34q-4-8-4-17z" color="#3f7ca1" />
      </Both>
      <Skull color="#4f93b8" />
      <Both>
        <circle cx="38.5" cy="41" r="10" fill={cream} />
      </Both>
    </>
  ),
  face: { eyes: [41, 9.5], mouth: false, cheeks: false },
  over: <Soft d="M45.3 46q2.7-2 5.4 0L48 52z" color={gold} round={2} />,
  prop: (
    <g transform="translate(6 -10)">
      <circle r="10" fill="#66bff0" />
      <path
        d="M-8.7-5A10 10 0 0 1 0-10q2 3-1 4.5T-3-1t-3-1-2.7-3zM3 0q2-3 7-1.5A10 10 0 0 1 4.5 9Q2 7 3.5 5T3 0z"
        fill="#58b978"
      />
    </g>
  ),
  motion: "lift",
};

/** A fox with a neckerchief and a magnifying glass. */
const scout: Costume = {
  fur: "#ef8a3d",
  coat: "#5f9160",
  behind: () => (
    <>
      <path d="M36 84C22 87 13 81 10.5 71l3-3 5-5.5 3.5 1C29 68 34 75 36 84z" fill="#dd7328" />
      <path d="M10.5 71Q8.5 64 11 57q6 2 11 6.5l-4.5 1.5.5 4.5-4.5-1z" fill="#ffdcb4" />
    </>
  ),
  outfit: <Soft d="M38 58h20L48 69z" color={gold} />,
  head: (
    <>
      <Both>
        <Soft d="M28 11q10 4 15 13L28 34q-3-12 0-23z" color="#ef8a3d" />
        <Soft d="M30.5 17q4.5 3 7 7.5L30.5 29z" color="#7c4028" round={1.5} />
      </Both>
      <path d="M48 21c13 0 20 8 22 18l4.5 7C69 55 59 59 48 59s-21-4-26.5-13l4.5-7c2-10 9-18 22-18z" fill="#ef8a3d" />
      <path d="M21.5 46C31 41 42 43 48 48c6-5 17-7 26.5-2C69 55 59 59 48 59s-21-4-26.5-13z" fill="#ffe7cb" />
      {nose(ink, 47)}
    </>
  ),
  face: { eyes: [39, 9], mouth: 52.5 },
  prop: (
    <g transform="rotate(28)">
      <Line d="M0 4V-9" color={wood} width={3.6} />
      <circle cy="-17" r="8" fill={sky} stroke={brass} strokeWidth="2.8" />
      <Line d="M-4.5-17a4.5 4.5 0 0 1 3-4.2" color="#fff" />
    </g>
  ),
  motion: "sweep",
};

/** A bear with goggles, an apron and a hammer. */
const hephaestus: Costume = {
  fur: "#a96f4b",
  coat: "#d1583f",
  outfit: (
    <>
      <path d="M41 58h14l1 9 4 3 .8 14.3Q56 85 48 85t-12.8-.7L36 70l4-3z" fill="#454a5e" />
      <Line d="m43 72 3.5 2.8-3.5 2.8m6.5.2h4" color={gold} width={1.7} />
    </>
  ),
  head: (
    <>
      <Both>
        <circle cx="30" cy="25" r="7.5" fill="#a96f4b" />
        <circle cx="30" cy="25" r="3.8" fill="#e6bd94" />
      </Both>
      <Skull color="#a96f4b" />
      <Line d="M30 31q18-7 36 0" color="#454a5e" width={3.6} />
      <Both>
        <circle cx="41.5" cy="26.5" r="5" fill={sky} stroke={gold} strokeWidth="2.4" />
      </Both>
      <ellipse cx="48" cy="50.5" rx="8.5" ry="6.8" fill="#f0d2ae" />
      {nose(ink, 46.5)}
    </>
  ),
  face: { eyes: [42, 10], mouth: 52 },
  prop: (
    <g transform="rotate(22)">
      <Line d="M0 6V-16" color="#d9a566" width={3.6} />
      <rect x="-9" y="-25" width="18" height="11" rx="2.5" fill={steel} />
      <rect x="5" y="-26" width="5.5" height="13" rx="2" fill="#7d8698" />
    </g>
  ),
  motion: "strike",
};

/** A mouse with spectacles and a sheaf of papers. */
const archivist: Costume = {
  fur: "#b5aca8",
  coat: "#dba23a",
  behind: () => <Line d="M34 82c-10 4-19 1-19-6 0-4 3-6 1-10" color={rose} width={2.4} />,
  outfit: (
    <>
      <path d="M41 57h14l-7 11z" fill={cream} />
      <Line d="M48 72v.1m0 6v.1" color="#8a5c17" width={2.6} />
    </>
  ),
  head: (
    <>
      <Both>
        <circle cx="27" cy="23" r="12" fill="#b5aca8" />
        <circle cx="27.5" cy="23.5" r="7.8" fill="#f6bcc1" />
      </Both>
      <Skull color="#c6beb9" />
      <Both>
        <circle cx="39" cy="41" r="7.3" fill="#fff" fillOpacity=".55" stroke="#8a5c17" strokeWidth="1.5" />
        <Line d="m31 50-8 .5m9.5 2.5-7 3" color="#8f8682" width={1} />
      </Both>
      <Line d="M46.3 40q1.7-1.3 3.4 0" color="#8a5c17" width={1.5} />
      {nose("#e2778a", 48.3)}
    </>
  ),
  face: { mouth: 53, cheeks: false },
  prop: (
    <g transform="rotate(10)">
      <rect x="1.5" y="-22.5" width="16" height="21" rx="2" fill="#dcc08f" transform="rotate(8)" />
      <path d="M0-21h10l5 5V-1a2 2 0 0 1-2 2H0a2 2 0 0 1-2-2v-18a2 2 0 0 1 2-2z" fill={cream} stroke="#dcc08f" />
      <Line d="M2-15h5M2-11h9M2-7h9" color="#a8906a" width={1.4} />
    </g>
  ),
  motion: "lift",
};

/** An elephant with a wreath and a lantern. */
const mnemosyne: Costume = {
  fur: "#aca3e0",
  coat: "#7667c4",
  outfit: <Line d="M33.5 78.5q14.5 3 29 0" color={gold} width={2.4} />,
  head: (
    <>
      <Both>
        <path d="M34 28C24 18 11 25 12 39s11 21 21 14z" fill="#978dd3" />
        <path d="M30 32c-7-6-14-1-13 7.5S24 52 30 48z" fill="#e5bcdc" />
      </Both>
      <Skull color="#aca3e0" />
      <Both>
        <path d="M45 27q-2-6-8-5 1 6 8 5zm-7 1q-4-4.5-9-1.5 3 5 9 1.5z" fill={gold} />
      </Both>
      <circle cx="48" cy="26" r="2.2" fill={cream} />
    </>
  ),
  face: { eyes: [40, 10], mouth: false },
  over: (
    <>
      <Both>
        <Soft d="M43.5 50q0 6-6 6.5 2.5-2.5 2.5-6.5z" color={cream} round={1.2} />
      </Both>
      <path d="M42 44h12q-1.5 8-1.5 14.5c0 3 2 4 5 2.5 3-1 4.5 3.5 1.5 5.5-7 4-14.5 1-15-7.5z" fill="#aca3e0" />
      <Line d="M45.5 48q2.5 1 5 0m-4.7 4q2.2 1 4.4 0m-4 4q2 1 4 0" color="#8d82cc" width={1.1} />
    </>
  ),
  prop: (
    <g transform="translate(3 0)">
      <circle cy="9" r="11.5" fill={gold} opacity=".22" />
      <Line d="M-4 2a4 5 0 0 1 8 0" color={brass} width={1.6} />
      <rect x="-5" y="3" width="10" height="12" rx="3" fill="#ffe59a" />
      <path d="M0 5.5q4 5 0 7-4-2 0-7z" fill="#f08b2e" />
      <Line d="M-4.5 3h9m-9 12h9" color={brass} width={2.6} />
    </g>
  ),
  motion: "sweep",
};

/** A goat with a scholar's cap and a book. */
const mentor: Costume = {
  fur: "#e3d0ae",
  coat: "#2f8a7c",
  outfit: (
    <Both>
      <Line d="M41 58v20" color={gold} width={3.4} />
    </Both>
  ),
  head: (
    <>
      <Both>
        <path d="M29 37q-9-1-14 7 9 4 15-1z" fill="#cdb68d" />
        <path d="M37 25C29 15 18 21 20 33q1.5 2 3 0c1-6 6-6 8-1z" fill="#a98252" />
      </Both>
      <Soft d="M42 56h12q0 8-6 12-6-4-6-12z" color={cream} round={2} />
      <Skull color="#e3d0ae" />
      <ellipse cx="48" cy="51" rx="8.5" ry="6.8" fill={cream} />
      {nose("#b9776b", 47)}
      <path d="M36 19h24v8q-12 4-24 0z" fill="#3a4059" />
      <Soft d="m48 11 21 7-21 7-21-7z" color="#525a7a" round={2} />
      <Line d="m48 18 15 2.5V27" color={gold} width={1.4} />
      <Line d="M63 27v3" color={gold} width={3.2} />
    </>
  ),
  face: { eyes: [41, 10], mouth: 52.3 },
  prop: (
    <g transform="translate(5 -3) rotate(-6)">
      <Soft d="M-11-12 0-10l11-2V0L0 2l-11-2z" color={red} />
      <path d="M0-12q-4-4-10-3v13q6-1 10 2 4-3 10-2v-13q-6-1-10 3z" fill={cream} />
      <Line d="M0-12V0m-7-11 4 1m-4 3 4 1m6-4 4-1m-4 5 4-1" color="#bfa67c" width={1.1} />
    </g>
  ),
  motion: "lift",
};

/** An axolotl with a beret and a brush. */
const muse: Costume = {
  fur: "#f7b5c6",
  coat: "#c9518a",
  behind: () => <path d="M35 84C22 87 14 80 15 68c7 6 14 5 20 6z" fill="#f7b5c6" />,
  outfit: (
    <>
      <circle cx="42" cy="71" r="2.6" fill={gold} />
      <circle cx="53" cy="77" r="2.2" fill="#66bff0" />
      <circle cx="52" cy="67" r="1.5" fill={cream} />
    </>
  ),
  head: (
    <>
      <Both>
        <path d="M31 33Q21 32 18 21q11 0 15 9zm-3 8q-9 2-15-6 9-5 16 2zm1 7q-6 6-14 2 5-8 13-6z" fill="#ea6f9b" />
      </Both>
      <Skull color="#f7b5c6" />
      <g transform="rotate(-12 48 26)">
        <Line d="M48 15v-3.5" color="#5b4a9e" width={2.6} />
        <path d="M30 23c0-6 9-9 18-9s18 3 18 9c0 5-9 4.5-18 4.5S30 28 30 23z" fill="#6d5ab8" />
      </g>
    </>
  ),
  face: { eyes: [42, 11], mouth: 49 },
  prop: (
    <g transform="rotate(30)">
      <Line d="M0 8V-12" color={wood} width={3} />
      <rect x="-2.4" y="-16" width="4.8" height="6" rx="1" fill={steel} />
      <path d="M-2.4-16C-7-21-1-24 1-30c4 5 5 11 1.4 14z" fill="#43aee6" />
    </g>
  ),
  motion: "sweep",
};

/** A cat with a moon on its brow and a crystal ball. */
const seer: Costume = {
  fur: "#6a6fc0",
  coat: "#474b96",
  behind: () => <Line d="M34 81c-11 3-18-1-17-9 .5-3 2-5 1-8" color="#6a6fc0" width={5} />,
  outfit: (
    <>
      <Spark x={43} y={70} size={3.6} />
      <Spark x={54} y={77} size={2.6} />
    </>
  ),
  head: (
    <>
      <Both>
        <Soft d="M28 15q9 2 14 9L28 35q-2-10 0-20z" color="#6a6fc0" />
        <Soft d="M30.5 20q4 1.5 6.5 4.5L30.5 30z" color="#e5bcdc" round={1.5} />
      </Both>
      <Skull color="#6a6fc0" />
      <path d="M50.5 24.5a4.5 4.5 0 1 0 1.5 6.5 4 4 0 0 1-1.5-6.5z" fill={gold} />
      <Both>
        <ellipse cx="38.5" cy="41" rx="6.6" ry="6.2" fill="#ffe59a" />
        <Line d="m30 49-8-.5m9 3.5-7 2.5" color="#a9ade8" width={1} />
      </Both>
      <ellipse cx="48" cy="52" rx="7" ry="5.3" fill="#c3c6f2" />
      {nose("#e2778a", 47.5)}
    </>
  ),
  face: { eyes: [41, 9.5], mouth: 52.3, cheeks: false },
  prop: (
    <g transform="translate(6 -11)">
      <circle r="12.5" fill="#8fdde6" opacity=".25" />
      <circle r="9" fill="#8fdde6" />
      <Spark x={0} y={-0.5} size={5.5} color="#fff" />
      <Soft d="M-4.5 8h9l1.5 2.5H-6z" color={brass} round={2} />
    </g>
  ),
  motion: "lift",
};

/** A frog with a ruff and a lute. */
const bard: Costume = {
  fur: "#7cc26b",
  coat: "#b8464f",
  outfit: (
    <>
      <Line d="M37 59v.1m5.5 2.4v.1m5.5.9v.1m5.5-1.1v.1M59 59v.1" color="#fbe3b0" width={7} />
      <Line d="M33.5 76q14.5 3 29 0" color={gold} width={2.4} />
    </>
  ),
  head: (
    <>
      <path d="M50 22Q49 10 60 6q1 10-10 16z" fill={gold} />
      <Soft d="M41 28q1-8 7-8t7 8z" color="#b8464f" />
      <ellipse cx="48" cy="43" rx="24" ry="16" fill="#7cc26b" />
      <path d="M26.5 50Q48 41 69.5 50C65.5 55.5 57.5 59 48 59s-17.5-3.5-21.5-9z" fill="#dcf0b8" />
      <Both>
        <circle cx="35" cy="30" r="9.5" fill="#7cc26b" />
        <circle cx="35" cy="30" r="6.7" fill={cream} />
        <circle cx="46" cy="41" r=".8" fill="#3f7d3c" />
      </Both>
    </>
  ),
  face: { eyes: [30.5, 13], mouth: 50, cheeks: false },
  prop: (
    <g transform="rotate(32)">
      <Line d="M0-4v-19" color="#7c4a28" width={3.4} />
      <rect x="-3" y="-29" width="6" height="7" rx="1.5" fill={wood} />
      <path d="M0-13c5 2 9 9 9 14a9 8.5 0 0 1-18 0c0-5 4-12 9-14z" fill="#e5a856" />
      <circle cy="-6.5" r="2.4" fill="#7c4a28" />
      <Line d="M-.7-24V0M.7-24V0" color={cream} width={0.4} />
    </g>
  ),
  motion: "sweep",
};

const hound = (fur: string) => (
  <>
    <Skull color={fur} />
    <Both>
      <path d="M36 22c-9-3-16 5-15 17 .5 4 5 4 7 0z" fill="#565b70" />
    </Both>
    <path d="M46 27q2-2 4 0l1.5 16c5 1 7 4.5 7 8 0 5-5 7.5-10.5 7.5S37.5 56 37.5 51c0-3.5 2-7 7-8z" fill="#eef0f5" />
    <ellipse cx="48" cy="47" rx="3.4" ry="2.4" fill={ink} />
  </>
);

/** A dog with three heads and a shield. */
const cerberus: Costume = {
  fur: "#99a0b3",
  coat: "#7a8197",
  behind: (mood) => (
    <Both>
      <Line d="M38 69Q26 68 22 60" color="#7a8197" width={10} />
      <Line d="M20.5 65q6 0 9.5-4.5" color={red} width={3} />
      <g transform="translate(19.5 52) rotate(-18) scale(.6) translate(-48 -40)">
        {hound("#8a91a6")}
        <Face mood={mood} eyes={[40, 10]} mouth={52.5} cheeks={false} />
      </g>
    </Both>
  ),
  outfit: (
    <>
      <ellipse cx="48" cy="73" rx="9" ry="10" fill="#eef0f5" />
      <Line d="M37 58q11 7 22 0" color={red} width={4.5} />
      <circle cx="48" cy="65.5" r="3" fill={gold} />
    </>
  ),
  head: <g transform="translate(48 59) scale(.86) translate(-48 -59)">{hound("#99a0b3")}</g>,
  face: { eyes: [42.5, 8.5], mouth: 53.2, cheeks: false },
  prop: (
    <g transform="translate(5 5)">
      <path d="m0-9 8.5 3c0 8-2 13-8.5 16.5C-6.5 7-8.5 2-8.5-6z" fill={red} stroke={gold} strokeWidth="2" />
      <Spark x={0} y={0} size={4.5} color={cream} />
    </g>
  ),
  motion: "lift",
};

/** A hare with a winged cap and a letter. */
const hermes: Costume = {
  fur: "#dcb287",
  coat: "#4f6ae0",
  outfit: <Line d="M39 59q6 13 23 19" color={gold} width={2.6} />,
  head: (
    <>
      <Both>
        <path d="M38 25C32 16 32 4 37.5 2.5S46 13 45 24z" fill="#dcb287" />
        <path d="M40 21c-3-5-3.5-12-1.8-13S42.5 14 42.3 21z" fill="#f6bcc1" />
        <path d="M31 33C21 35 14 28 13 18q5 3 11 4t8 6z" fill="#fff" stroke="#c3cdf0" />
        <Line d="m17 26.5 7 1m-2.5 4 4.5-.7" color="#c3cdf0" width={1} />
      </Both>
      <Skull color="#dcb287" />
      <path d="M29 31c3-7.5 10-11.5 19-11.5S64 23.5 67 31z" fill={gold} />
      <Line d="M28.5 32q19.5-3.5 39 0" color={brass} width={2.8} />
      <ellipse cx="48" cy="51" rx="8" ry="6.3" fill={cream} />
      {nose("#e2778a", 46.8)}
    </>
  ),
  face: { eyes: [42, 10], mouth: 51.8 },
  prop: (
    <g transform="translate(7 -7) rotate(-12)">
      <rect x="-10" y="-7" width="20" height="14" rx="2" fill={cream} stroke="#dcc08f" />
      <Line d="m-9-6 9 7 9-7" color="#dcc08f" width={1.2} />
      <circle cy="1" r="2.4" fill={red} />
    </g>
  ),
  motion: "lift",
};

export type CharacterId = Schemas["CastCharacter"]["id"];

export const costumes: Record<CharacterId, Costume> = {
  owl,
  scout,
  hephaestus,
  archivist,
  mnemosyne,
  mentor,
  muse,
  seer,
  bard,
  cerberus,
  hermes,
};
