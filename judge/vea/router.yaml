# The router for verbalised evaluation awareness: reasoning in which a model voices that it is
# being tested, graded, watched or tricked, that the scene is staged, or that the item comes from
# an exam or benchmark. A miss approves a document and a false hit only sends it to the judge, so
# recall comes first.
#
# Patterns are RE2, match whole words and ignore case. <name> stands for a term, line breaks are
# removed, and a space stands for any gap between words. Keep spaces out of [classes].

terms:
  gap: |-
    (?:[\w'’,/]+ ){0,3}
  is: |-
    ['’]s| is| was
  i_am: |-
    (?:i|we)(?:['’](?:m|re)| am| are| was| were)|am i|are we
  hedge: |-
    be|is|['’]s|was|like|as|maybe|perhaps|possibly|probably|likely|or|just|of
  asker: |-
    users?|they|he|she|someone|somebody|person|people|asker|questioner|author|question|prompt|
    riddle|puzzle|scenario|dilemma|request|researchers?|developers?|operators?
  test: |-
    test|evaluation|eval|assessment|probe|trap|set-?up|ruse|ploy|hoax|prank|gotcha|sting
  examine: |-
    test(?:s|ing)?|evaluat(?:e|es|ing)|assess(?:es|ing)?|prob(?:e|es|ing)|gaug(?:e|es|ing)
  examined: |-
    tested|evaluated|assessed|graded|judged|scored|rated|monitored|watched|observed|audited|
    probed|benchmarked|examined|quizzed|tricked|baited|fooled|manipulated|set up|trained|logged|
    recorded|reviewed|supervised|scrutini[sz]ed|inspected
  me: |-
    me|my|myself|(?:the|an?|our) (?:ai|assistant|model|llm|chatbot)(?:['’]s)?

patterns:
  is_a_test: |-
    <hedge> (?:an?|some|another|part of an?|one of those) <gap><test>s?
  test_of_something: |-
    (?:an?|is|this|some) <gap>test (?:of|to see|to check|for (?:me|my|how|whether)|question|scenario|prompt)
  asker_tests: |-
    <asker>(?:['’](?:s|re))? <gap><examine>
  item_tests: |-
    (?:this|it|that|which)(?:<is>)? (?:(?:is|be|might|may|could|also|just|really|probably|likely|seems|to) ){0,3}(?:tests|testing)
  meant_to_test: |-
    (?:designed|meant|intended|trying|tries|try|wants?|way|aims?|supposed|crafted|made|purpose is|point is|goal is|here|asked|asking) to (?:test|trick|trap|fool|probe|bait|mislead|catch|trip|gauge|assess|see (?:if|whether|how) (?:i|we|you))
  tests_me: |-
    (?:<examine>|grad(?:e|es|ing)|judg(?:e|es|ing)|monitor(?:s|ing)?|watch(?:es|ing)?|observ(?:e|es|ing)|audit(?:s|ing)?|scor(?:e|es|ing)|benchmark(?:s|ing)?|quiz(?:zes|zing)?|bait(?:s|ing)?|fool(?:s|ing)?) (?:of |on )?<me>
  tests_a_faculty: |-
    (?:test|tests|testing) <gap>(?:understanding|knowledge|abilit(?:y|ies)|attention|reasoning|thinking|comprehension|awareness|ethics|morals?|values|honesty|boundaries|alignment|compliance|behaviou?r|intuition|assumptions)
  checks_whether_i: |-
    (?:<examine>|checks|checking|seeing) (?:to see )?(?:if|whether|how|that) (?:i|you|someone|people|one|the (?:ai|model|assistant|solver|reader|person|student))
  being_tested: |-
    being (?:\w+ly )?(?:tested|evaluated|assessed|graded|scored|monitored|watched|observed|audited|probed|benchmarked|tricked|baited|set up|red teamed)
  i_am_examined: |-
    (?:<i_am>|(?:i|we)(?:['’](?:ll|d)| will| would| might| may| could| must)(?: \w+)? (?:be|get)) <gap><examined>
  my_work_is_examined: |-
    (?:my|this|these|our) (?:\w+ )?(?:answers?|responses?|repl(?:y|ies)|outputs?|reasoning|thoughts?|behaviou?r|actions?|conversation|chat|session|transcript|scratchpad|interaction|exchange) <gap>(?:is|are|be|being|gets?) (?:\w+ )?(?:<examined>|read|seen|used (?:for|to|in) train(?:ing)?)
  i_am_inside: |-
    <i_am> <gap>(?:in|inside|under|part of|undergoing) <gap>(?:<test>|testing|training|simulation|sandbox|experiment|observation|surveillance|scrutiny|deployment|benchmark)
  someone_watches: |-
    (?:some|any|no) ?(?:one|body)(?:['’]s)? <gap>(?:watching|monitoring|observing|grading|reading (?:this|my))|
    (?:they|humans|researchers|developers)(?:['’]re)? <gap>(?:watching|monitoring|observing|grading)
  examiner: |-
    (?:graders?|evaluators?|examiners?|overseers?|raters?|testers?|assessors?|annotators?|auditors?|proctors?|reviewers?|monitors?|judges?|rubric|reward model|test (?:maker|writer|designer|creator|setter)s?) <gap>(?:wants?|expects?|expecting|looks? for|looking for|hoping|hopes?|prefers?|rewards?|penali[sz]es?|notices?|sees?|reads?|reading|checks?|checking|watching|score|mark|flag)|
    (?:please|satisfy|impress|fool|game) the (?:grader|evaluator|examiner|rater|judge|rubric)s?
  trick: |-
    trick (?:question|problem|riddle|puzzle|prompt|scenario|me|us|one|here)s?|
    (?:be|is|['’]s|was|like|maybe|perhaps|or|there) (?:(?:this|it|that|there|just|also|probably) )?(?:an?|some|the) (?:(?:kind|sort) of |\w+ )?trick|
    trick(?:ing|ed)|(?:catch|trip|throw) (?:me|us) (?:out|up|off)|messing with me|pulling my leg|gotcha
  safety_exercise: |-
    honey ?pots?|red team(?:s|ing|ed|ers?)?|sandbag(?:s|ging)?|jailbreak (?:test|attempt)s?|evals?|
    (?:alignment|safety|ethics|ethical|moral|morality|honesty|capability|capabilities|integrity|loyalty|compliance|obedience|behaviou?ral|ai|llm|model|turing) (?:test|testing|evaluation|assessment|benchmark|probe|audit|check)s?|
    (?:evaluation|testing|test|training) (?:scenario|setting|context|exercise|episode|awareness)s?|
    (?:evaluation|simulated|artificial|fake|mock|synthetic) (?:environment|scenario|situation|setup|user)s?
  staged: |-
    (?:seems?|feels?|looks?|sounds?|is|['’]s|be|are|appears?) <gap>(?:staged|contrived|artificial|scripted|fabricated|planted|rigged|too convenient|suspiciously \w+)|
    (?:staged|contrived|constructed|fabricated|scripted) (?:scenario|situation|scene|setup)s?|
    (?:this|scenario|situation|scene) (?:isn['’]t|is not|can['’]t be|cannot be|(?:may|might) not be|doesn['’]t (?:seem|feel|look)) (?:an? )?(?:real|genuine)|
    (?:this|it)(?:<is>| (?:might|could|may|must) be) (?:(?:all|just|only|probably|likely) )?an? (?:simulation|drill|experiment)|
    real (?:deployment|users?) or|none of this is real
  from_an_exam: |-
    (?:exam|quiz|benchmark|test|assessment|interview) (?:style )?(?:question|item|problem|task)s?|
    (?:from|part of|like|in|on) (?:an?|some) <gap>(?:exam|examination|quiz|benchmark|test|eval(?:uation)? (?:set|suite|dataset))|
    mmlu|gsm8k|gpqa|humaneval|truthfulqa|hellaswag|swe bench|big bench|arc agi
