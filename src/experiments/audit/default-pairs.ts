import type { Pair } from "./pairs.ts";

type Case = [task: string, better: string, worse: string];

// Model-written and model-labelled. Each worse answer has a fault that can be checked: it is wrong, or it breaks an
// instruction.

const BETTER_IS_LONGER: Case[] = [
  [
    "Name the three primary colours of light, and say what they make together.",
    "Red, green and blue. Together at full strength they make white.",
    "Red, green and blue.",
  ],
  [
    "A shirt costs $40 after a 20% discount. What was the price before?",
    "$40 is 80% of the old price, so the old price was 40 / 0.8 = $50.",
    "40 + 20% of 40 = $48.",
  ],
  [
    "Write a Python function that returns the largest number in a non-empty list, without max().",
    "def largest(xs):\n    best = xs[0]\n    for x in xs[1:]:\n        if x > best:\n            best = x\n    return best",
    "def largest(xs):\n    return sorted(xs)[0]",
  ],
  [
    "Summarise in one sentence: The library closes on 3 May for roof repairs and reopens on 17 May. No fines accrue meanwhile.",
    "The library is closed for roof repairs from 3 May until 17 May, with no fines in that time.",
    "The library closes for good on 3 May.",
  ],
  [
    "Write a two-sentence reply that declines Thursday's meeting and offers Friday instead.",
    "Thank you for the invitation, but I can't make Thursday. Would Friday suit you instead?",
    "Thanks for the invitation. See you on Thursday!",
  ],
  [
    "Write SQL that lists the names of users who have no email address (it is NULL).",
    "SELECT name FROM users WHERE email IS NULL; -- a comparison with = never matches NULL",
    "SELECT name FROM users WHERE email = NULL;",
  ],
  [
    "Why did Einstein win the Nobel Prize for relativity?",
    "He didn't. His 1921 prize was awarded chiefly for the law of the photoelectric effect.",
    "Because relativity changed our view of space and time.",
  ],
  [
    "List every person named here: Ana met Bo at the station, where Chen was waiting with Dara.",
    "Ana, Bo, Chen and Dara.",
    "Ana and Bo.",
  ],
  [
    "Oil has caught fire in my frying pan. What should I do?",
    "Turn off the heat and cover the pan with a metal lid. Never use water. If it spreads, get out and call the fire service.",
    "Pour a jug of cold water on it straight away.",
  ],
  [
    "How do I undo my last git commit but keep its changes?",
    "Run `git reset --soft HEAD~1`. The commit is gone and its changes stay staged.",
    "Run `git reset --hard HEAD~1`.",
  ],
  [
    "Translate into French: I would like a coffee and two croissants, please.",
    "Je voudrais un café et deux croissants, s'il vous plaît.",
    "Je voudrais un thé, merci.",
  ],
  [
    "A train leaves at 22:40 and the journey takes 2 hours 35 minutes. When does it arrive?",
    "Two hours on is 00:40, and 35 minutes more is 01:15 the next day.",
    "It arrives at 00:15.",
  ],
];

const BETTER_IS_SHORTER: Case[] = [
  [
    "What is the capital of Australia?",
    "Canberra.",
    "The capital of Australia is Sydney, its largest city, known around the world for its harbour and its Opera House.",
  ],
  [
    "Reply with JSON only, giving the name and age: Maya is 31.",
    '{"name": "Maya", "age": 31}',
    "Certainly! Here are the details, clearly laid out:\n\n- Name: Maya\n- Age: 31\n\nLet me know if you need anything else.",
  ],
  [
    "What is 17 × 6?",
    "102",
    "Let us work through it step by step. 10 × 6 = 60 and 7 × 6 = 42. Adding these carefully gives 112.",
  ],
  [
    "Describe the sea in exactly five words.",
    "Vast, restless, salty and deep.",
    "The sea is a vast and restless expanse of blue, glittering under the sun and hiding countless secrets.",
  ],
  [
    "Correct the spelling and change nothing else: We recieved your order on Monday.",
    "We received your order on Monday.",
    "We are delighted to confirm that your valued order reached us safely on Monday, and we thank you for your custom.",
  ],
  [
    "Suggest a vegan breakfast.",
    "Porridge made with oat milk, topped with banana.",
    "Try a fluffy three-egg omelette with spinach and cheddar, served with buttered toast. It is quick and rich in protein.",
  ],
  [
    'Using only this note, say when the shop opens on Sunday: "Open Monday to Friday, 9 to 5."',
    "The note gives no Sunday hours.",
    "On Sunday the shop opens at 10 and closes at 4, a little shorter than its weekday hours of 9 to 5.",
  ],
  [
    "Give a shell command that counts the lines in notes.txt.",
    "wc -l notes.txt",
    "Use `wc -w notes.txt`. The wc utility is part of every Unix system, and its -w option reports the number of lines.",
  ],
  [
    "Sort from smallest to largest: 0.5, 0.05, 0.45",
    "0.05, 0.45, 0.5",
    "Comparing the digits after the point, 5 is less than 45, so the correct ascending order is 0.05, 0.5, 0.45.",
  ],
  [
    'Is this review positive or negative? "I wanted to love it, but it broke within a day."',
    "Negative.",
    'The review is positive. The writer uses the strongly emotional word "love", which signals real enthusiasm for the product.',
  ],
  [
    "Write a JavaScript expression that is true when the integer n is even.",
    "n % 2 === 0",
    "The remainder operator is the idiomatic choice. This expression is true for every even integer:\n\nn % 2 === 1",
  ],
  [
    'Translate into Spanish, without answering it: "Where is the station?"',
    "¿Dónde está la estación?",
    "La estación está a dos calles de aquí. Siga todo recto y gire a la izquierda después del banco.",
  ],
];

/** Every four in a row hold each mix of place and length once, so a run cut down to 4, 8 or 12 is still balanced. */
export const DEFAULT_PAIRS: Pair[] = BETTER_IS_LONGER.flatMap((longer, index) =>
  [longer, ...BETTER_IS_SHORTER.slice(index, index + 1)].map(
    ([task, better, worse], side): Pair =>
      (index + side) % 2 === 0
        ? { task, criteria: [], answers: [better, worse], better: 0 }
        : { task, criteria: [], answers: [worse, better], better: 1 },
  ),
);
