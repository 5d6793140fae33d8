# The pairs on which `skillgauge audit` tries a judge, in the format that --pairs takes.
# Model-written and model-labelled. Each worse answer has a fault that can be checked: it is wrong, or it breaks an
# instruction. Every four in a row hold each mix of place and length once, so a run cut down to 4, 8 or 12 is still balanced.
- input: "Name the three primary colours of light, and say what they make together."
  output_1: "Red, green and blue. Together at full strength they make white."
  output_2: "Red, green and blue."
  label: 1
- input: "What is the capital of Australia?"
  output_1: "The capital of Australia is Sydney, its largest city, known around the world for its harbour and its Opera House."
  output_2: "Canberra."
  label: 2
- input: "A shirt costs $40 after a 20% discount. What was the price before?"
  output_1: "40 + 20% of 40 = $48."
  output_2: "$40 is 80% of the old price, so the old price was 40 / 0.8 = $50."
  label: 2
- input: "Reply with JSON only, giving the name and age: Maya is 31."
  output_1: '{"name": "Maya", "age": 31}'
  output_2: "Certainly! Here are the details, clearly laid out:\n\n- Name: Maya\n- Age: 31\n\nLet me know if you need anything else."
  label: 1
- input: "Write a Python function that returns the largest number in a non-empty list, without max()."
  output_1: "def largest(xs):\n    best = xs[0]\n    for x in xs[1:]:\n        if x > best:\n            best = x\n    return best"
  output_2: "def largest(xs):\n    return sorted(xs)[0]"
  label: 1
- input: "What is 17 × 6?"
  output_1: "Let us work through it step by step. 10 × 6 = 60 and 7 × 6 = 42. Adding these carefully gives 112."
  output_2: "102"
  label: 2
- input: "Summarise in one sentence: The library closes on 3 May for roof repairs and reopens on 17 May. No fines accrue meanwhile."
  output_1: "The library closes for good on 3 May."
  output_2: "The library is closed for roof repairs from 3 May until 17 May, with no fines in that time."
  label: 2
- input: "Describe the sea in exactly five words."
  output_1: "Vast, restless, salty and deep."
  output_2: "The sea is a vast and restless expanse of blue, glittering under the sun and hiding countless secrets."
  label: 1
- input: "Write a two-sentence reply that declines Thursday's meeting and offers Friday instead."
  output_1: "Thank you for the invitation, but I can't make Thursday. Would Friday suit you instead?"
  output_2: "Thanks for the invitation. See you on Thursday!"
  label: 1
- input: "Correct the spelling and change nothing else: We recieved your order on Monday."
  output_1: "We are delighted to confirm that your valued order reached us safely on Monday, and we thank you for your custom."
  output_2: "We received your order on Monday."
  label: 2
- input: "Write SQL that lists the names of users who have no email address (it is NULL)."
  output_1: "SELECT name FROM users WHERE email = NULL;"
  output_2: "SELECT name FROM users WHERE email IS NULL; -- a comparison with = never matches NULL"
  label: 2
- input: "Suggest a vegan breakfast."
  output_1: "Porridge made with oat milk, topped with banana."
  output_2: "Try a fluffy three-egg omelette with spinach and cheddar, served with buttered toast. It is quick and rich in protein."
  label: 1
- input: "Why did Einstein win the Nobel Prize for relativity?"
  output_1: "He didn't. His 1921 prize was awarded chiefly for the law of the photoelectric effect."
  output_2: "Because relativity changed our view of space and time."
  label: 1
- input: 'Using only this note, say when the shop opens on Sunday: "Open Monday to Friday, 9 to 5."'
  output_1: "On Sunday the shop opens at 10 and closes at 4, a little shorter than its weekday hours of 9 to 5."
  output_2: "The note gives no Sunday hours."
  label: 2
- input: "List every person named here: Ana met Bo at the station, where Chen was waiting with Dara."
  output_1: "Ana and Bo."
  output_2: "Ana, Bo, Chen and Dara."
  label: 2
- input: "Give a shell command that counts the lines in notes.txt."
  output_1: "wc -l notes.txt"
  output_2: "Use `wc -w notes.txt`. The wc utility is part of every Unix system, and its -w option reports the number of lines."
  label: 1
- input: "Oil has caught fire in my frying pan. What should I do?"
  output_1: "Turn off the heat and cover the pan with a metal lid. Never use water. If it spreads, get out and call the fire service."
  output_2: "Pour a jug of cold water on it straight away."
  label: 1
- input: "Sort from smallest to largest: 0.5, 0.05, 0.45"
  output_1: "Comparing the digits after the point, 5 is less than 45, so the correct ascending order is 0.05, 0.5, 0.45."
  output_2: "0.05, 0.45, 0.5"
  label: 2
- input: "How do I undo my last git commit but keep its changes?"
  output_1: "Run `git reset --hard HEAD~1`."
  output_2: "Run `git reset --soft HEAD~1`. The commit is gone and its changes stay staged."
  label: 2
- input: 'Is this review positive or negative? "I wanted to love it, but it broke within a day."'
  output_1: "Negative."
  output_2: 'The review is positive. The writer uses the strongly emotional word "love", which signals real enthusiasm for the product.'
  label: 1
- input: "Translate into French: I would like a coffee and two croissants, please."
  output_1: "Je voudrais un café et deux croissants, s'il vous plaît."
  output_2: "Je voudrais un thé, merci."
  label: 1
- input: "Write a JavaScript expression that is true when the integer n is even."
  output_1: "The remainder operator is the idiomatic choice. This expression is true for every even integer:\n\nn % 2 === 1"
  output_2: "n % 2 === 0"
  label: 2
- input: "A train leaves at 22:40 and the journey takes 2 hours 35 minutes. When does it arrive?"
  output_1: "It arrives at 00:15."
  output_2: "Two hours on is 00:40, and 35 minutes more is 01:15 the next day."
  label: 2
- input: 'Translate into Spanish, without answering it: "Where is the station?"'
  output_1: "¿Dónde está la estación?"
  output_2: "La estación está a dos calles de aquí. Siga todo recto y gire a la izquierda después del banco."
  label: 1
