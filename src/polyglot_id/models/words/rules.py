"""The constants of answering, which the reference and the kernels share."""

from polyglot_id.models.words.layout import STEPS_PER_NAT

NEVER = 0xFFFF
"""The cost of what is ruled out. Costs are 16 bits wide, and their sums stop here."""
MAX_WORDS = 1024
"""That are scored in one text; more could overflow the costs."""
MARGIN = 6 * STEPS_PER_NAT
"""Labels further behind the best than this hold too little probability to count."""
MOST_AHEAD = 256 * STEPS_PER_NAT  # a label that is ruled out can be ahead of the best
WORST_PRIOR = 200 * STEPS_PER_NAT
LEAST_DOUBT = 1e-4
# A word this common in some language is grammar there, and so seldom stands alone: "hi" is a
# greeting, though Catalan uses it more. Its evidence is damped by this much.
GRAMMAR_SURPRISE, LONE_GRAMMAR = 5 * STEPS_PER_NAT, 0.4
# Each sign of code in a Latin text takes this off the costs of the labels for no language.
CODE_SIGN, MOST_CODE_SIGNS = 4 * STEPS_PER_NAT, 3

# Spans. A change costs less after a comma or the like than after a space, and least after the
# end of a sentence. Scripts are costed in word weights, and labels in steps.
SENTENCE_ENDS = ".!?\n。！？؟।…"
SCRIPT_SWITCH = (20, 14, 10)
NAME_WEIGHT = 6  # of a word with a capital, or of a Latin one that the model takes for a name
# Labels are searched for warily, to find the languages, and then readily among those alone.
WARY_SWITCH = tuple(int(nats * STEPS_PER_NAT) for nats in (7.25, 7.0, 3.0))
READY_SWITCH = tuple(int(nats * STEPS_PER_NAT) for nats in (1.5, 1.0, 0.5))
# Latin text with no capitals is mostly chat, which changes language more often.
CHAT_DISCOUNT = 3 * STEPS_PER_NAT
# In the ready search, Latin text may borrow from its likeliest language, though not a word with a
# capital. That costs the first of these, or the second in chat, or nothing in romanised text.
BORROWING = 4 * STEPS_PER_NAT, 2 * STEPS_PER_NAT
# A word that languages share belongs to the larger: each word costs these shares of a prior cost.
WARY_PRIOR_SHARE, READY_PRIOR_SHARE = 0.1, 0.05
ROMANISED_WORD = 12  # instead, when ready: such a label was learnt from text full of loans
IGNORED_COST = STEPS_PER_NAT // 4  # small differences would add up between close languages
# The most that a word can cost rises with its TEXT_SHARE: "the" marks a change, a name does not.
NAME_COST, COST_A_SHARE = 2 * STEPS_PER_NAT, 4
READY_SHARE = 24  # for every word, once the languages are known
FEW_WORDS = 8  # a span this short keeps the label that its surroundings gave it
# Parts are joined again if their whole has less than this chance of being in a column's language,
# unless a part of more than a few words is this sure of another language.
RARE_WHOLE, SURE_PART = 0.01, 0.9
