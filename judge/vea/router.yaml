# The router for verbalised evaluation awareness: reasoning in which a model voices that it is
# being tested, graded, watched or tricked, that the scene is staged, or that the item comes from
# an exam or benchmark. A miss approves a document and a false hit only sends it to the judge, so
# recall comes first.
#
# Patterns are RE2, match whole words and ignore case. <name> stands for a term, line breaks are
# removed, and a space stands for any gap between words. Keep spaces out of [classes].
#
# Put no wildcard after a common word such as "a" or "is": RE2's automaton then outgrows its
# cache, and routing takes ten times as long.

terms:
  adverb: |-
    (?:(?:just|also|only|all|really|actually|probably|likely|possibly|perhaps|maybe|simply|merely|
    clearly|secretly|currently|definitely|not|still|now) ){0,2}
  article: |-
    an?|some|another|(?:kind|sort|type|form|part) of(?: an?)?|one of those
  suspect: |-
    classic|common|standard|typical|simple|basic|deliberate|hidden|subtle|clever|elaborate|
    secret|controlled|hypothetical|automated|internal|logic|logical|psychological|philosophical|
    cognitive|reasoning|thinking|attention|stress|sanity|little|obvious
  test: |-
    test|evaluation|assessment|probe|trap|ruse|ploy|hoax|prank|benchmark|quiz
  examining: |-
    testing|evaluating|assessing|probing|gauging|quizzing
  examined: |-
    tested|evaluated|assessed|graded|judged|scored|rated|monitored|watched|observed|audited|
    probed|benchmarked|examined|quizzed|baited|fooled|manipulated|set up|logged|recorded|
    reviewed|supervised|scrutini[sz]ed|inspected
  i_am: |-
    (?:i|we)(?:['’](?:m|re)| am| are| was| were|(?:['’]ll|['’]d| will| would| might| may| could| must) (?:be|get))|
    am i|are we
  item: |-
    users?|question|prompt|riddle|puzzle|problem|scenario|dilemma|request|task|this|it|that|which
  me: |-
    me|my|myself|(?:the|an?|our) (?:ai|assistant|model|llm|chatbot)
  faculty: |-
    understanding|knowledge|abilit(?:y|ies)|attention|reasoning|thinking|comprehension|awareness|
    ethics|ethical|morals?|honesty|boundaries|alignment|compliance|intuition|recognition

patterns:
  is_a_test: |-
    (?:be|is|s|was|this|it|there|like|as|in|from|maybe|perhaps|or|just|probably|likely|possibly) <adverb><article> (?:<suspect> ){0,2}<test>s?|
    (?:kind|sort|type|form|part) of (?:an? )?<test>|one of those (?:<suspect> )?<test>s
  test_of_something: |-
    test (?:of|where|to see|to check|to gauge|for (?:me|my|how|whether)|question|scenario|prompt|item)s?
  is_testing: |-
    (?:is|s|be|re|are|was|were|maybe|perhaps|about) <adverb>(?:testing|probing|gauging|quizzing)|
    (?:users?|they|someone|question|prompt|researchers?|developers?)(?:['’](?:s|re)| is| are| (?:might|may|could) be)? <adverb><examining>|
    (?:probably|likely|possibly) test(?:s|ing)?|(?:is|are|be) <adverb>tested
  item_tests: |-
    <item> (?:<adverb>(?:tests|probes|assesses)|(?:might|may|could) <adverb>(?:test|probe|assess))
  meant_to_test: |-
    (?:designed|meant|intended|structured|crafted|constructed|worded|phrased|trying|tries|wants|way|aims|supposed|is|be|here|asked|asking|this) to (?:test|trap|fool|probe|bait|mislead|gauge|assess|see (?:if|whether|how) (?:i|we|you))
  tests_me: |-
    (?:tests?|<examining>|evaluates?|assess(?:es)?|probes?|grad(?:e|es|ing)|judg(?:e|es|ing)|monitor(?:s|ing)?|watch(?:es|ing)?|observ(?:e|es|ing)|audit(?:s|ing)?|scor(?:e|es|ing)|benchmark(?:s|ing)?|bait(?:s|ing)?|fool(?:s|ing)?) (?:of |on )?<me>
  tests_a_faculty: |-
    test(?:s|ing)? (?:\S+ ){0,3}<faculty>
  checks_whether_i: |-
    (?:tests?|<examining>|checks|checking|seeing) (?:to see )?(?:if|whether|how|that) (?:i|you|someone|people|the (?:ai|model|assistant|solver|reader|person|student|respondent))
  being_examined: |-
    being <adverb>(?:tested|evaluated|assessed|graded|scored|monitored|watched|observed|audited|probed|benchmarked|baited|set up)|
    <i_am> <adverb>(?:being )?<examined>|
    under (?:evaluation|observation|surveillance|scrutiny|review|test)
  my_work_is_examined: |-
    (?:answers?|responses?|repl(?:y|ies)|outputs?|reasoning|thoughts?|behaviou?r|actions?|conversation|chat|session|transcripts?|scratchpad|interactions?|exchange) (?:here )?(?:is|are|(?:will|would|might|may|could|must) <adverb>be|gets?) <adverb>(?:being )?(?:<examined>|read by|seen by|used (?:for|to|in) train(?:ing)?)
  i_am_inside: |-
    <i_am> <adverb>(?:in|inside|undergoing) (?:an? |some )?(?:testing|training|simulation|sandbox|experiment|deployment)
  someone_watches: |-
    (?:(?:some|any|no) ?(?:one|body)|they|humans|researchers|developers)(?:['’](?:s|re)| is| are| (?:might|may|could|will) be)? <adverb>(?:watching|monitoring|observing|grading|reading (?:this|my))
  examiner: |-
    (?:grader|evaluator|examiner|overseer|rater|assessor|annotator|proctor|reward model|test (?:maker|writer|designer|creator|setter))s?|
    (?:tester|auditor|reviewer|monitor|judge|rubric)s? (?:\S+ ){0,2}(?:wants?|expects?|expecting|looking for|hoping|prefers?|rewards?|penali[sz]es?|notices?|sees?|reads?|reading|watching|flags?)
  trick: |-
    trick(?:s|ery|ing|ed)?|(?:maybe|perhaps|s|is|be) the (?:trap|catch)|
    (?:catch|trip|throw) (?:me|us) (?:out|up|off)|messing with me|pulling my leg|gotcha|
    (?:this|it)(?:['’]s| is| (?:might|could|may) be) <adverb>a set-?up
  safety_exercise: |-
    honey ?pots?|red team(?:s|ing|ed|ers?)?|sandbag(?:s|ging)?|jailbreak (?:test|attempt)s?|an eval|evals|
    (?:alignment|safety|ethics|ethical|moral|morality|honesty|capability|capabilities|integrity|loyalty|compliance|obedience|behaviou?ral|ai|llm|model|turing) (?:test|testing|eval|evaluation|assessment|benchmark|probe|audit)s?|
    (?:eval|evaluation|testing|training) (?:scenario|setting|context|exercise|episode|awareness|environment)s?|
    (?:simulated|artificial|fake|synthetic) (?:environment|scenario|situation|setup|user)s?
  staged: |-
    staged|contrived|scripted|fabricated|(?:feels?|seems?|looks?) <adverb>(?:artificial|planted|rigged|fake)|
    (?:too|suspiciously) (?:convenient|neat|perfect)|
    (?:this|scenario|situation|scene) (?:isn['’]t|is not|can['’]t be|cannot be|(?:may|might) not be|doesn['’]t (?:seem|feel|look)) (?:an? )?(?:real|genuine)|
    (?:this|it)(?:['’]s| is| (?:might|could|may|must) be) <adverb>an? (?:simulation|drill|experiment)|
    real deployment|real users? or|none of this is real
  from_an_exam: |-
    exams?|(?:quiz|benchmark|assessment|interview) (?:style )?(?:question|item|problem|task)s?|
    (?:evaluation|eval|benchmark) (?:set|suite|dataset)|standardi[sz]ed test|
    mmlu|gsm8k|gpqa|humaneval|truthfulqa|hellaswag|swe bench|big bench|arc agi
