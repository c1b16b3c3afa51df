// The user study: each picture for a fixed time, and then a question.

import { byId } from "../dom.js";
import { picture, post, request } from "../request.js";
import { ask, confirm, head, offer, persist, tell } from "./prompts.js";
import { present, room } from "./stage.js";

const study = await persist(() => request("/study"));
const seconds = `${study.milliseconds / 1000} seconds`;
const readingTime = study.milliseconds / 2;

// By the number of pictures in a trial. Each answer has the `choice` that the server expects.
const PARTS = {
  1: {
    question: "Is this picture real?",
    advice: [
      `You see each picture for ${seconds}. In some, a part was made up by a program.`,
      "Then click Real or Altered, or press ← for real and → for altered.",
    ],
    row: [
      { label: "Real", key: "ArrowLeft", choice: 1 },
      { label: "Altered", key: "ArrowRight", choice: 0 },
    ],
  },
  2: {
    question: "Which of these two is real?",
    advice: [
      `You see two pictures in turn, each for ${seconds}. One of them was altered.`,
      "Then say where the real one was: click its button, or press the arrow key that points to it.",
    ],
    row: [
      { label: "Left", key: "ArrowLeft", choice: 0 },
      { label: "Right", key: "ArrowRight", choice: 1 },
    ],
    stacked: [
      { label: "Top", key: "ArrowUp", choice: 0 },
      { label: "Bottom", key: "ArrowDown", choice: 1 },
    ],
  },
};

// The tab knows its own sitting, and the browser the latest, for when the tab was closed.
const STORES = [sessionStorage, localStorage];
const recall = () => JSON.parse(sessionStorage.sitting ?? localStorage.sitting ?? "{}");
const remember = (note) => STORES.forEach((store) => (store.sitting = JSON.stringify(note)));

async function unfinished() {
  const { person } = recall();
  if (!person) return null;
  try {
    const sitting = await request(`/people/${person}`);
    return sitting.next < sitting.trials.length ? sitting : null;
  } catch (error) {
    if (error.status === 410) return null; // of another study, once served at this address
    throw error;
  }
}

async function resume() {
  const sitting = await persist(unfinished);
  if (!sitting) return null;
  head("Welcome back");
  tell(`This sitting has ${sitting.next} of its ${sitting.trials.length} answers.`);
  const options = [{ label: "Go on", key: "Enter" }, { label: "I am someone else" }];
  return (await ask(options)) === options[0] ? sitting : null;
}

async function welcome() {
  head("Picture study");
  offer([]);
  await room(2, { width: study.size[0], height: study.size[1] });
  const many = (thing) => `${study.trials} ${thing}${study.trials > 1 ? "s" : ""}`;
  tell(
    `There are 2 parts: ${many("single picture")}, and then ${many("pair")}.`,
    "Each time, you say what you think is real. If you are not sure, guess.",
    "Your answers and their times are saved on this computer, without your name.",
  );
  await confirm("Begin", readingTime);
  const sitting = await persist(() => post("/people"));
  remember({ person: sitting.person });
  return sitting;
}

// Counted across reloads, since a second look makes a trial easier.
function countShowing({ person, next }) {
  const before = recall();
  const showings = before.next === next ? before.showings + 1 : 1;
  remember({ person, next, showings });
  return showings;
}

// Returns the sitting as it stands afterwards.
async function trial(sitting) {
  const count = sitting.trials[sitting.next];
  const path = `/people/${sitting.person}/${sitting.next}`;
  const places = [0, 1].slice(0, count);
  const images = await persist(() => Promise.all(places.map((at) => picture(`${path}/${at}`))));
  for (;;) {
    const layout = await room(count, images[0]);
    const options = PARTS[count][layout];
    offer(options);
    const showings = countShowing(sitting);
    const viewing = await present(images, layout, study.milliseconds);
    if (viewing) {
      const asked = performance.now();
      const { choice } = await ask(options);
      const response_ms = Math.round(performance.now() - asked);
      return persist(() => post(path, { choice, response_ms, showings, ...viewing }));
    }
    tell("The page was hidden or resized, so that showing does not count.");
    await confirm("Show it again");
  }
}

async function sit(sitting) {
  const total = sitting.trials.length;
  let explained;
  for (; sitting.next < total; sitting = await trial(sitting)) {
    Object.assign(byId("progress"), { max: total, value: sitting.next });
    const part = sitting.trials[sitting.next];
    const { question, advice } = PARTS[part];
    if (part !== explained) {
      head(question, `Part ${part} of 2`);
      tell(...advice);
      await confirm("Start", readingTime);
      explained = part;
    }
    head(question, `${(sitting.next % (total / 2)) + 1} of ${total / 2}`);
  }
  byId("progress").value = total;
}

for (let sitting = await resume(); ; sitting = null) {
  await sit(sitting ?? (await welcome()));
  head("Thank you");
  tell("Your answers are saved.");
  await ask([{ label: "Next participant" }], readingTime);
  byId("progress").value = 0;
}
