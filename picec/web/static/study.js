// The user study: each picture for a fixed time, and then a question.

import { byId, picture, post } from "./request.js";

// By the number of pictures in a trial. Each answer has the number that the server expects.
const TESTS = {
  1: {
    question: "Is this picture real?",
    advice: "In some of these photos, a part was made up by a program. You see each for two seconds.",
    answers: [["Real", 1], ["Altered", 0]],
  },
  2: {
    question: "Which of these two is real?",
    advice: "One of each pair was altered. You see the left and then the right, each for two seconds.",
    answers: [["Left", 0], ["Right", 1]],
  },
};

const wait = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

function show(question, advice, frames = 0) {
  byId("question").textContent = question;
  byId("advice").textContent = advice;
  byId("frames").replaceChildren(...Array.from({ length: frames }, () => document.createElement("div")));
}

function buttons(answers, disabled) {
  const made = answers.map(([textContent]) => {
    return Object.assign(document.createElement("button"), { textContent, disabled });
  });
  byId("answers").replaceChildren(...made);
  return made;
}

async function ask(answers) {
  const made = buttons(answers, false);
  onkeydown = ({ key }) => made[{ ArrowLeft: 0, ArrowRight: made.length - 1 }[key]]?.click();
  const answer = await new Promise((done) => {
    made.forEach((button, at) => (button.onclick = () => done(answers[at][1])));
  });
  buttons(answers, true);
  return answer;
}

async function persist(work) {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      Object.assign(byId("message"), { textContent: error.message, hidden: false });
      await ask([["Try again"]]);
      byId("message").hidden = true;
    }
  }
}

const { person, milliseconds, trials } = await persist(async () => (await post("/people")).json());
byId("progress").max = trials.length;
for (const [number, count] of trials.entries()) {
  const { question, advice, answers } = TESTS[count];
  if (count !== trials[number - 1]) {
    show(question, advice);
    await ask([["Start"]]);
  }
  show(question, "Click, or use the left and right arrow keys.", count);
  buttons(answers, true);
  const path = `/people/${person}/${number}`;
  const frames = [...byId("frames").children];
  const images = await persist(() => Promise.all(frames.map((_, at) => picture(`${path}/${at}`))));
  await wait(400);
  for (const [at, image] of images.entries()) {
    frames[at].append(Object.assign(image, { alt: "", draggable: false }));
    await wait(milliseconds);
    image.remove();
  }
  const answer = await ask(answers);
  await persist(() => post(path, answer));
  byId("progress").value = number + 1;
}
show("Thank you", "Your answers are saved. Reload the page for the next person.");
buttons([]);
