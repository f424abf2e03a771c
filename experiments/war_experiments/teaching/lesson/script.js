// Every word of the lesson, in the order in which a student meets it.
//
// The rival's lines are written as `smug("…")`, which names the face that he makes. The screens
// choose among his lines by what the games really gave. In any text, *stars* make words bold, and
// [brackets] mark a new term. A `result` is { score, games }.
import { countOf, number, percent } from "../../output/web/dom.js";

const [smug, sly, gleeful, puzzled, shocked, glum, warm] = [
  "smug",
  "sly",
  "gleeful",
  "puzzled",
  "shocked",
  "glum",
  "warm",
].map((mood) => (text) => ({ mood, text }));

/** The one way to write a score. Only a short run's score may be a whole number. */
const share = ({ score, games }) =>
  games <= 100 ? percent(score, 1).replace(".0", "") : percent(score, 1);
const shareOfGames = (result) => `${share(result)} of ${number(result.games)} games`;
const card = (slot) => `Card ${slot + 1}`;
const deck = (index) => `Deck ${"AB"[index]}`;
const tieOf = (rank) => `Two ${["jack", "queen", "king", "ace"][rank - 11] ?? rank}s tie`;
const HABITS = { rank: "my plan", stay: "the same card", switch: "the next card" };
const SHORT_HABITS = { stay: "same card", switch: "next card" };
const TIES = ["2 or 3", "4 to 7", "8 to 10", "J to A"];
const PROOF_CARDS = ["ace", "jack", "seven", "two"];

export const WORDS = {
  // ---- Around every screen ----
  frame: {
    rivalSays: "Slick says:",
    back: "Back",
    next: "Next",
    wait: "Wait for your teacher",
    notKept: "This page cannot save your work here, so do not reload it.",
    share,
    card,
  },
  chapters: {
    title: "Chapters",
    place: (chapter, last) => `${chapter}/${last}`,
    names: [
      "The rules",
      "A game",
      "Your system",
      "The test",
      "Two winners",
      "The cheat",
      "The proof",
      "A new rule",
      "Beyond cards",
    ],
    heading: (chapter, name) => (chapter ? `${chapter}. ${name}` : name),
    toCome: (count) => `${countOf(count, "more chapter")} to come.`,
    startAgain: "Start again",
    close: "Close",
  },
  table: {
    seats: ["You", "Slick"],
    marked: (slot) => `${card(slot)}, marked`,
    flipped: (slot, rank) => `${card(slot)}: ${rank}`,
    example: (rank) => `Example: ${tieOf(rank).toLowerCase()}.`,
    byPlan: (rank, slot) => `${tieOf(rank)}, so card ${slot + 1}.`,
    byHabit: (won, habit, slot) =>
      `After a ${won ? "win" : "loss"}, ${HABITS[habit]}: ${slot + 1}.`,
    outcomes: { won: "It wins!", lost: "It loses.", tied: "It ties." },
  },
  system: {
    yours: "Your system",
    tieOf: "We tie on",
    flip: "I flip this card",
    tie: (group) => `Tie of ${TIES[group]}`,
    choice: (group, slot) => `Tie of ${TIES[group]}: card ${slot + 1}`,
    surveyed: (choice, won) => `${choice}, which won ${percent(won)}`,
    habits: HABITS,
    questions: { afterWin: "After I win a war, I play", afterLoss: "After I lose a war, I play" },
    inShort: {
      afterWin: (habit) => `After a win: ${SHORT_HABITS[habit]}.`,
      afterLoss: (habit) => `After a loss: ${SHORT_HABITS[habit]}.`,
    },
    // By the number of habits.
    whoPicks: [
      "With no habit, your plan picks in every war.",
      "Your habit overrules your plan in about half the wars.",
      "Two habits overrule your plan in most wars.",
    ],
    save: "Save my system as Python",
    copy: (name) => `If no file arrived, copy this into a file named ${name}.`,
    comments: (command) => [
      `Test it with: ${command}`,
      "Code counts from 0, so cards 1 to 4 are the slots 0 to 3.",
    ],
  },
  retest: {
    todo: "Test it",
    button: "Test it on new games",
    newGames: (games) => `${number(games)} new games`,
    missesHalf: "Its bar just misses 50%. Luck does that in at most 1 test in 20.",
  },

  // ---- The rules ----
  rules: {
    title: "Can you beat Slick?",
    line: smug("I'm Slick, and I have a *system*: my whiskers. Care to lose at War?"),
    goal: "You each get half a deck. Win all the cards.",
    battle: "You both turn up a card. The *higher* one takes both. Aces are high.",
    war: "A tie means *war*. You each lay four cards face down, and mix them.",
    pick: "*You pick* one to flip. The higher flip takes everything.",
    next: "Play",
  },

  // ---- Chapter 1 ----
  play: {
    title: "Play a game",
    todo: "Finish the game",
    todoWars: (wars) => `${countOf(wars, "war")} until you can skip`,
    opening: smug("We play until we tie. Then watch a master."),
    resuming: smug("Back for more? My whiskers are ready."),
    // One of each list, in turn.
    heWinsAWar: [
      smug("Left whisker twitched. It never lies."),
      gleeful("Thank you kindly!"),
      smug("You can't teach this."),
    ],
    heLosesAWar: [
      smug("I let you have that one."),
      puzzled("Odd. There must be a draught in here."),
      sly("All part of my plan."),
    ],
    hisStreak: (wars) => gleeful(`${wars} in a row! Still think I have no method?`),
    yourStreak: (wars) => shocked(`${wars} in a row?! Do you have a system too?`),
    tiedWar: shocked("Another tie! The pot is getting big."),
    heWins: gleeful("That's what a system does for you."),
    heLoses: glum("One game proves nothing. Unless I win it."),
    nobodyWins: puzzled("A draw? Even I didn't see that coming."),
    battle: "The higher card takes both…",
    war: "War! Your cards are mixed. Pick one.",
    wonWar: (cards) => `You win the war, and take ${cards} cards!`,
    lostWar: (cards) => `You lose the war, and ${cards} of your cards.`,
    tied: "A tie again!",
    over: { won: "You win the game!", lost: "Slick wins the game.", tied: "The game is a draw." },
    outOfCards: "No cards left for a war.",
    how: "In a war, tap a card (keys: 1 to 4).",
    tally: ({ picks, won, lost, tied }) =>
      picks
        ? `${countOf(picks, "pick")}: ${won} won, ${lost} lost${tied ? `, ${tied} tied` : ""}`
        : "The game had no war.",
    skip: "Skip to the end",
    again: "Play again",
  },

  // ---- Chapter 2 ----
  control: {
    title: "How did that feel?",
    todo: "Pick an answer",
    favourite: (slot) => sly(`You liked card ${slot + 1}. Had a feeling, did you?`),
    noFavourite: sly("No favourite card? Keeping me guessing, I see."),
    times: (count) => `${count}×`,
    question: "How much control did you have over who won the wars?",
    feelings: ["None", "A little", "Some", "A lot", "Total control"],
  },
  build: {
    title: "Make a plan",
    todo: "Tap a card in each row",
    line: smug("You need a system too. For each kind of tie, which card will you flip?"),
  },
  habit: {
    title: "Add a habit?",
    line: sly("Stick with a winner? Dump a loser? Your [system] may have habits."),
    example: "Another example",
    next: "Use this system",
  },
  predict: {
    title: "Make a prediction",
    todo: "Slide, and lock it in",
    line: sly("A secret: my whiskers pick at random. How many of 100 games will you win?"),
    bold: (wins) => shocked(`${wins}?! Prove it.`),
    modest: (wins) => smug(`${wins}? So you think it will be close.`),
    humble: (wins) => gleeful(`Only ${wins}? I like you more and more.`),
    tooLate: smug("This system has been tested already. No predicting after the race!"),
    slider: "Wins in 100 games",
    wins: (wins) => (wins === 1 ? "win" : "wins"),
    lock: "Lock it in",
  },

  // ---- Chapter 3 ----
  hundred: {
    title: "Put it to the test",
    todo: "Test it twice",
    line: smug("Your system against my whiskers. 100 games!"),
    youLead: (wins) => shocked(`You won ${wins}?! I wasn't ready. Rematch!`),
    heLeads: (wins) => gleeful(`Only ${wins} for you! Rematch?`),
    level: puzzled("50 each. We can't leave it like that. Again!"),
    moved: (before, now) => puzzled(`First ${before}, now ${now}? But it's the same system!`),
    steady: (before, now) =>
      smug(`First ${before}, then ${now}. Steady! Play again, and see if it stays there.`),
    finding:
      "Luck moves a score. Your long-run score is very likely inside the blue bar, its [interval].",
    youSaid: "You said",
    test: (count) => `Test ${count}`,
    play: "Play 100 games",
  },
  million: {
    title: "A million games",
    todo: "Play the games",
    line: smug("Those bars settle nothing. Let's play a million."),
    running: puzzled("The more we play, the shorter the bar gets…"),
    milestone: (result) => puzzled(`You've won ${shareOfGames(result)}. Next: ten times as many.`),
    lastStretch: (result) => sly(`${shareOfGames(result)}. I can hardly see the bar. Zoom in!`),
    paused: smug("We haven't finished, you know."),
    lines: {
      no_edge: gleeful("Ha! You're no better than guessing! …No worse, either."),
      undecided: sly("That hasn't settled it. Play on, if you dare."),
      better: shocked("You're ahead?! It must be a fluke."),
      worse: gleeful("I'm ahead! Don't tell me it's a fluke."),
    },
    funnel: "More games, less doubt",
    closeUp: (low, high) => `Your bar, close up: ${percent(low, 1)} to ${percent(high, 1)}`,
    score: (result) => `You won ${shareOfGames(result)}. Green means too close to 50% to matter.`,
    fits: "Your whole bar is in the green, so any [edge] over guessing is tiny at best.",
    sticksOut:
      "Your bar still sticks out, so we cannot tell yet if you have an [edge] over guessing.",
    missesHalf:
      "Your bar misses 50%. With no [edge] over guessing, luck does that in at most 1 test in 20.",
    play: "Play a million",
    stop: "Stop here",
  },

  // ---- Chapter 4 ----
  champion: {
    title: "The champion",
    todo: "Find one, and test it",
    line: (systems) => smug(`You had the wrong system. I'll try ${systems}, and keep the best.`),
    crowned: (wins) => gleeful(`${wins} wins! Bow to the champion.`),
    exposed: (claim, fresh) => shocked(`From ${share(claim)} to ${share(fresh)}?! My crown!`),
    justOver: (claim, fresh) =>
      glum(`From ${share(claim)} to ${share(fresh)}. That's over half… by a whisker.`),
    wins: "Wins in 100 games against a guesser",
    his: "Slick's champion",
    firstTest: "Its 100 games",
    finding: "When none is really better, the best is just the luckiest.",
    hold: (systems) => `Try ${systems} systems`,
  },
  boast: {
    title: "Quit while you're ahead",
    todo: (goal, games) => `Reach ${percent(goal)} of ${games}+ games`,
    line: (goal) =>
      sly(`Another trick: play your system, and stop once it has won ${percent(goal)}.`),
    behind: (claim) => sly(`${share(claim)}? Nobody saw that. Play on, or throw these games out.`),
    tooFew: (claim, games) =>
      sly(`${share(claim)}! But the papers want ${games} games or more. Play on.`),
    slipped: (claim) =>
      shocked(`Down to ${share(claim)}! You had it, and you played on. Get it back!`),
    thrownOut: sly("Games? What games? Start afresh."),
    ahead: (claim) => gleeful(`${share(claim)}! Quick, stop now, and I'll call the papers.`),
    stopped: smug("Not one game more. We'd only spoil it."),
    won: "won",
    tally: ({ won, games }) => (games ? `${won} of ${games} games` : "No games yet"),
    play: "Play 10 games",
    throwOut: "Throw these out",
    next: "Stop now!",
  },
  headline: {
    title: "Read all about it",
    line: gleeful("The front page! No need to check it… right?"),
    exposed: (fresh) => glum(`${share(fresh)}. Why must you always check?`),
    justOver: (fresh) => glum(`${share(fresh)}. Just over half. They won't print that.`),
    paper: "The Daily Shuffle",
    headline: (claim) => `Student's system wins ${share(claim)} of games!`,
    stamp: "Luck",
    firstTest: (games) => `Your ${games} games`,
    finding: "Trying, picking and stopping until luck looks like a result is [p-hacking].",
  },

  // ---- Chapter 5 ----
  marking: {
    title: "Slick cheats",
    line: sly("Then I'll cheat. I marked two decks, but one in the dark. Try them for me!"),
    real: "One deck has a ★ on your *highest* card.",
    fake: "The other has it on *any* card. Which is which?",
    next: "Deal",
  },
  marks: {
    title: "Marked cards",
    todo: "Try both decks",
    todoGuess: "Pick a deck",
    decks: [sly("Go on, take the ★."), sly("Now deck B. Is this ★ any better?")],
    // One of each list, in turn.
    starWon: [
      gleeful("The ★ won! My finest work. Or luck."),
      smug("A win for the ★. Convinced?"),
      gleeful("Ooh, I'll be rich."),
    ],
    starLost: [
      puzzled("The ★ lost. A bad mark, or just bad luck?"),
      glum("Ouch. Was this the one that I did in the dark?"),
      puzzled("Even your highest card can lose, mind you."),
    ],
    starTied: [puzzled("A tie. That tells us little.")],
    starPassed: [glum("Not the ★? I drew it with my own paw.")],
    whichOne: puzzled("Well, partner?"),
    deck,
    war: (index, war, wars) => `${deck(index)}, war ${war} of ${wars}. Pick a card.`,
    outcomes: { won: "You win the war!", lost: "You lose the war.", tied: "A tie." },
    record: (starred, won) =>
      starred
        ? `You took the ★ in ${countOf(starred, "war")}, and won ${won}.`
        : "You have not taken the ★.",
    question: "In which deck was the ★ on your highest card?",
  },
  marksTest: {
    title: "Can our test tell?",
    todo: "Test the decks",
    line: smug("Your test always says about 50%. Could it even catch a cheat?"),
    caught: (index) => shocked(`${deck(index)}! Caught red-pawed. Your test works.`),
    missed: gleeful("It missed my mark! I knew that it was broken."),
    label: (index, isGuess) => `${deck(index)}${isGuess ? ", your guess" : ""}`,
    result: (result) => `the ★ won *${shareOfGames(result)}*`,
    right: "You guessed right!",
    wrong: "You guessed wrong: a few wars say little.",
    finding: "Planting an edge to check a test is a [positive control].",
    test: "Test both decks",
  },

  // ---- Chapter 6 ----
  mix: {
    title: "Mix four cards",
    todo: "Find every order",
    line: puzzled("Only cheating works? Why? Here are a war's four cards. Mix them."),
    newOrder: (count) => puzzled(`A new order! That makes ${count}.`),
    mixing: gleeful("Faster! Faster!"),
    oldOrder: smug("We've had that order already."),
    allFound: (count) => smug(`${count} orders, and not one more.`),
    found: (count) => `${countOf(count, "order")} so far`,
    all: (count) => `All ${count} orders`,
    finding: "4 × 3 × 2 × 1 = 24. After a fair mix, all are equally likely.",
    once: "Mix",
    often: "Keep mixing",
  },
  piles: {
    question: "You flip",
    sort: "Sort by that card",
    pile: (index, count) => `*${count}* ${PROOF_CARDS[index]}${count === 1 ? "" : "s"}`,
    picture: (count) => `${count} orders of an ace, a jack, a seven and a two`,
  },
  why: {
    title: "Is any place better?",
    todo: "Try two different places",
    line: smug("Surely one place gets the ace most often. Pick one."),
    picked: (slot) => sly(`Card ${slot + 1} is lit in every order. Now sort!`),
    once: puzzled("Equal piles? Try another place!"),
    twice: shocked(
      "The same piles?! And any four cards would do that. Then my pick never mattered!",
    ),
    thrice: glum("The same again. There's one place left. It has to be that one."),
    all: glum("All four places, all the same. My whole career…"),
    first: (slot, [aces]) =>
      `Card ${slot + 1} is the ace in ${aces} of the 24 orders: 1 time in ${24 / aces}.`,
    finding:
      "*Every place is the same gamble.* A system only picks a place, so no system has an edge.",
  },
  feeling: {
    title: "Remember this?",
    fooled: glum("I felt in charge too, you know."),
    notFooled: glum("I felt in charge. You saw through it."),
    felt: "The control that you felt",
    quote: (feeling) => `“${feeling}”`,
    predicted: "You predicted",
    played: (games) => `In ${number(games)} games`,
    finding:
      "You had a choice, but no control. Feeling in charge of chance is the [illusion of control].",
  },

  // ---- Chapter 7 ----
  unmix: {
    title: "Unmix the cards",
    todo: "See what changes",
    line: sly("New rule: no mixing! Win a battle, and both cards go under, high card first."),
    pattern: smug("High, low, high, low. Harmless!"),
    atWar: puzzled("A low card tied… so card 1 is probably high. Uh-oh."),
    battle: (yours, his) => `Example: your ${yours} beats the ${his}`,
    taken: "Three battles won",
    war: (rank) => `Later your ${rank} ties. War!`,
    bottom: "The bottom of your pile",
    laid: "You lay the next four, in order",
    high: "high",
    low: "low",
    tie: "tie",
    take: "Take both cards",
    playOn: "Play on",
  },
  unmixedPiles: {
    title: "The proof breaks",
    todo: "Pick a place, and sort",
    line: smug("Those four cards, laid 24 times, unmixed. Six of each again, surely?"),
    picked: (slot) => smug(`Card ${slot + 1}. Go on, sort.`),
    once: shocked("All in one pile?! Now your pick matters!"),
    twice: glum("A different pile. I liked it better mixed."),
    thrice: glum("And another. Are you enjoying this?"),
    all: glum("Yes, yes. Every place is different. Stop rubbing it in."),
    finding: "*With no mix, the places differ,* and the tie is a clue to them.",
  },
  win: {
    title: "Build a real winner",
    todo: "Beat 50%",
    line: smug("This is from 10,000 unmixed games. Tap each row's best card."),
    untested: sly("Another system? Test it, then."),
    great: (result) => shocked(`You won ${shareOfGames(result)}?! Who taught you that?`),
    better: (result, goal) =>
      glum(`You won ${shareOfGames(result)}. Still, I bet you can't pass ${percent(goal)}.`),
    worse: (result) =>
      gleeful(`You won ${shareOfGames(result)}. Worse than guessing! That takes skill.`),
    close: (result) =>
      smug(`You won ${shareOfGames(result)}. My whiskers do as well. Try other cards.`),
    survey: "How often each card won its war",
    finding: "Small edges add up over many wars.",
    best: (result) => `Your best won ${shareOfGames(result)}`,
    forTheClass: "Your best system plays for the class's leaderboard.",
    habit: "Add a habit",
    play: (games) => `Play ${number(games)} games`,
    backToBest: "Back to my best",
  },
  victory: {
    title: "Is it real this time?",
    todo: "Go back for a better one",
    line: sly("My champion looked good too. New games, please!"),
    beaten: warm("That's a real system. The crown is yours."),
    spared: (fresh) => gleeful(`${share(fresh)}! So it may have been luck, just like mine.`),
    best: "Your best",
    firstTest: (games) => `Its first ${number(games)} games`,
    real: "It's real!",
    finding: "You found a real edge, and you showed it.",
  },

  // ---- Chapter 8 ----
  life: {
    title: "Is it mixed?",
    todo: "Sort them all",
    line: puzzled("Now life. Is this choice pure luck, like mixed cards? Or can a clue help?"),
    again: puzzled("And this one? Pure luck, or can a clue help?"),
    agreed: warm("Right! I'd have got that wrong."),
    disagreed: warm("That's what I said too. We're both wrong."),
    either: sly("A trick question! You're half right."),
    count: (position, count) => `${position} of ${count}`,
    kinds: { mixed: "Pure luck", unmixed: "A clue helps", depends: "It depends" },
    choices: {
      lottery: {
        question: "Picking the numbers most likely to win the lottery",
        name: "Lottery",
        answer:
          "Every set of numbers is as likely as any other. But if you win with popular numbers, more people share the prize.",
      },
      queue: {
        question: "Picking the quickest queue in a shop",
        name: "Queue",
        answer:
          "You can see how full the baskets are, so you can beat guessing. You will still be unlucky at times.",
      },
      quiz: {
        question: "Picking A, B, C or D with no idea, when a computer has shuffled the answers",
        name: "Quiz",
        answer:
          "“Always C” is as good as anything else. But rule out one answer, and you have marked a card.",
      },
      scissors: {
        question: "Picking rock, paper or scissors against a friend",
        name: "Scissors",
        answer:
          "If your friend has habits, you can learn them. If your friend picks by rolling a die, no system helps.",
      },
    },
    answer: (kind, answer) => `*${kind}.* ${answer}`,
    another: "Another",
  },
  sandbox: {
    title: "Your table",
    line: warm("Your rules now. You play your best system, or take the ★ if there is one."),
    tooFew: (result) =>
      sly(`You won ${shareOfGames(result)}. Too few for our test to be sure. Try more.`),
    even: (result) =>
      smug(`You won ${shareOfGames(result)}. Mixed and unmarked, I'm as good as anyone.`),
    fluke: (result) =>
      puzzled(`You won ${shareOfGames(result)}. A fluke! The proof says that it won't last.`),
    beaten: (result) => glum(`You won ${shareOfGames(result)}. Could we mix them again, please?`),
    cheated: (result) => shocked(`You won ${shareOfGames(result)}. With my own marked deck!`),
    ahead: (result) => gleeful(`You won ${shareOfGames(result)}. I'll take it!`),
    switches: {
      mixed: { legend: "Cards", options: ["Mixed", "Not mixed"] },
      marked: { legend: "Deck", options: ["Unmarked", "Marked"] },
      games: { legend: "Games" },
    },
    run: ({ mixed, marked, games }) =>
      `${mixed ? "Mixed" : "Not mixed"}${marked ? ", marked" : ""}: ${number(games)} games`,
    play: "Play",
  },
  ending: {
    title: "What you found",
    line: warm(
      "Tell a friend: mix the cards, and every place is the same gamble. Say that Slick taught you.",
    ),
    moral: "*A choice matters only if the options differ, and you can tell how.*",
    mixed: (result) => `Mixed: you won *${share(result)}* of ${number(result.games)} games`,
    unmixed: (result) => `Not mixed: you won *${share(result)}* of ${number(result.games)} games`,
    ideas: {
      "Illusion of control": "Feeling in charge of pure chance, as Slick did.",
      "Equivalence test": "Showing that the whole bar is in the green.",
      "P-hacking": "Making luck look like a result, as in the paper.",
      "Positive control": "Planting an edge, like the ★, to check a test.",
    },
  },

  // ---- In a room ----
  join: {
    title: "Join your class",
    line: smug("A whole class to beat? Sign in, all of you."),
    code: "The code on the screen",
    nickname: "A nickname",
    note: "The whole class will see your nickname. It need not be your name.",
    join: "Join",
    wasItYou: "Was it you, earlier in this class?",
    letMeIn: "Yes, let me back in",
    // Why the student is here again.
    reasons: {
      removed:
        "Your teacher took you out of the class. Join with another nickname, or ask to be let back in. Your work is still here.",
      replaced: "Your nickname has moved to another device. The work on this one is still here.",
      refused: "You were not let back in. Ask your teacher, or join with another nickname.",
      newClass: "A new class has begun at this address. Scan its code, or type it.",
    },
  },
  waitToReturn: {
    title: "Ask your teacher",
    line: smug("Once your teacher lets you back in, we carry on where we left off."),
    giveUp: "Use another nickname",
  },
  link: {
    offline: "No connection. Your work is safe here. If this lasts, scan the class's code again.",
    cannotSave: "The teacher's computer cannot save just now. Your work is safe here.",
  },
  standing: {
    unconfirmed:
      "You changed your system, but have not pressed “Use this system”. The old one plays.",
    counts: "The class counts",
    prediction: (wins) => `Your prediction of ${wins} counts.`,
    noPrediction: "The class has no prediction for it.",
    latePrediction: "Your prediction came after the podium, so it does not count.",
    changed: "This one played for the podium. Your new one plays only on this device.",
    late: "This system missed the podium. Your teacher can still add it.",
    unsent: "Your newest answers have not reached the class yet.",
  },
  startAgain: {
    title: "Start again?",
    line: shocked("After all that we've been through?"),
    erases: "This erases the games, systems and answers on this device.",
    inARoom: "The class keeps what you sent, and someone else can then join from here.",
    unsent: "Some answers have not been sent yet.",
    keep: "Keep my work",
    erase: "Erase it",
  },
};
