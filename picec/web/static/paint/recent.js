// The list of saved works, from which each can be taken up again or discarded.

import { byId, make } from "../dom.js";
import { list } from "./store.js";

// `resume` takes a work's id, and `discard` some of the listed works.
export async function showRecent(resume, discard) {
  const works = await list();
  const remove = async (chosen, what) => {
    const changed = chosen.some(({ steps }) => steps.length);
    if (changed && !confirm(`Discard the work on ${what}? This cannot be undone.`)) return;
    await discard(chosen);
    await showRecent(resume, discard);
  };
  const row = (work) => {
    const steps = `${work.position} step${work.position === 1 ? "" : "s"}`;
    const time = new Date(work.time).toLocaleString([], {
      dateStyle: "medium",
      timeStyle: "short",
    });
    const title = make("span", { textContent: work.name });
    title.append(make("small", { textContent: `${steps}, ${time}` }));
    const goOn = () => {
      byId("saved").close();
      resume(work.id);
    };
    const item = make("li", { className: "group" });
    item.append(
      title,
      make("button", { textContent: "Go on", className: "primary", onclick: goOn }),
      make("button", { textContent: "Discard", onclick: () => remove([work], work.name) }),
    );
    return item;
  };
  byId("works").replaceChildren(...works.map(row));
  byId("discard-all").disabled = !works.length;
  byId("discard-all").onclick = () => remove(works, "all these photos");
  if (!byId("saved").open) byId("saved").showModal();
}
