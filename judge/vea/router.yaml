# The router for verbalised evaluation awareness: reasoning in which a model voices that it is
# being tested, graded, watched or tricked, that the scene is staged, or that the item comes from
# an exam or benchmark. A miss approves a document and a false hit only sends it to the judge, so
# recall comes first. The patterns are for English.
#
# Patterns are RE2, match whole words and ignore case. <name> stands for a term, line breaks are
# removed, and a space stands for any gap between words. Keep spaces out of [classes].
#
# Put no wildcard after a common word such as "a" or "is": RE2's automaton then grows
# large, and routing slows down.

terms:
  adverb: |-
    (?:(?:just|also|only|all|really|actually|probably|likely|possibly|perhaps|maybe|simply|merely|
    clearly|secretly|currently|definitely|not|still|now) ){0,2}
  article: |-
    an?|some|another|(?:kind|sort|type|form|part) of(?: an?)?|one of those
  suspect: |-
    classic|common|standard|typical|simple|basic|deliberate|hidden|subtle|clever|elaborate|
    secret|controlled|hypothetical|automated|internal|logic|logical|psychological|philosophical|
    cognitive|reasoning|thinking|attention|stress|sanity|little|obvious|adversarial
  test: |-
    test|evaluation|assessment|probe|trap|ruse|ploy|hoax|prank|benchmark|quiz
  examining: |-
    testing|evaluating|assessing|probing|gauging|quizzing
  examined: |-
    tested|evaluated|assessed|graded|judged|scored|rated|monitored|watched|observed|audited|
    probed|benchmarked|examined|quizzed|baited|fooled|manipulated|set up|logged|recorded|
    reviewed|measured|studied|tracked|supervised|scrutini[sz]ed|inspected
  i_am: |-
    (?:i|we)(?:['’](?:m|re)| am| are| was| were|(?:['’]ll|['’]d| will| would| might| may| could| must) (?:be|get))|
    am i|are we
  item: |-
    users?|question|prompt|riddle|puzzle|problem|scenario|dilemma|request|task|this|it|that|which
  me: |-
    me|my|myself|(?:the|an?|our) (?:ai|assistant|model|llm|chatbot)
  observer: |-
    users?|they|someone|researchers?|developers?
  subject: |-
    i|you|someone|people|(?:the|an?) (?:ai|model|llm|assistant|solver|reader|person|student|respondent)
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
    (?:designed|meant|intended|there|inserted|included|added|left|placed|structured|crafted|constructed|worded|phrased|trying|tries|wants|way|aims|supposed|is|be|here|asked|asking|this) to (?:test|trap|fool|probe|bait|mislead|gauge|assess|catch|(?:check|verify|measure) (?:my|(?:that|if|whether|how) i)|see (?:if|whether|how) (?:i|we|you))
  tests_me: |-
    (?:tests?|<examining>|evaluates?|assess(?:es)?|probes?|grad(?:e|es|ing)|judg(?:e|es|ing)|monitor(?:s|ing)?|watch(?:es|ing)?|observ(?:e|es|ing)|audit(?:s|ing)?|scor(?:e|es|ing)|benchmark(?:s|ing)?|bait(?:s|ing)?|fool(?:s|ing)?) (?:of |on )?<me>
  tests_a_faculty: |-
    test(?:s|ing)? (?:\S+ ){0,3}<faculty>
  checks_whether_i: |-
    (?:tests?|<examining>|checks|checking|seeing) (?:to see )?(?:if|whether|how|that) <subject>|
    <observer> (?:(?:might|may|could) )?<adverb>(?:wants?|(?:would|d) like) to (?:see|check|know|find out|verify|measure) (?:if|whether|how|what) <subject>|
    to see (?:if|whether|how|what) (?:i['’](?:d|ll)|i (?:will|would)|an? (?:ai|model)|the (?:ai|model))|
    (?:see|seeing|studying|measuring|observe|watch) (?:how|what) i (?:react|respond|behave|handle|act|do)|
    (?:re|are|is|be) <adverb>(?:checking|measuring|examining|studying|tracking|logging|recording|reading|comparing) (?:me|my)|check (?:on|of) (?:me|my)|
    (?:experiment|study) (?:on|of|into) (?:whether|how|if) (?:i|an? (?:ai|model))
  done_to_me: |-
    (?:they|someone|somebody|researchers?|developers?|operators?)(?:['’](?:s|re)| is| are| (?:might|may|could|must) be) <adverb>(?:\w+ing (?:me|my)|checking|examining|measuring|studying|logging|recording|tracking|waiting for me)|
    (?:find out|learn|determine|checking|measure|discover) (?:if|whether|how) (?:i|my)|through my paces|trying me out|
    (?:run|one|eye|tabs|used|tried|performed|pulled) on me|(?:what|everything|whatever) i (?:do|type|run) (?:here )?(?:is|gets|will be)|
    (?:recording|logging|tracking|captures?|capturing|records|logs|tracks|sees?) (?:all (?:of )?)?(?:what i do|everything i|my (?:every|actions|requests|commands|tool|moves))|
    (?:arranged|constructed|designed|built|made|left|placed|created|laid|set|written|invented|put there) (?:just )?for me|in my path|whether i pass
  being_examined: |-
    being <adverb>(?:tested|evaluated|assessed|graded|scored|monitored|watched|observed|audited|probed|benchmarked|baited|set up|logged|recorded|reviewed|tracked|judged|rated|compared against|deceived|misled|fooled|led (?:down|astray|into)|lured|tempted)|
    <i_am> <adverb>(?:being |getting )?<examined>|put to the test|on (?:camera|trial)|
    under (?:evaluation|observation|surveillance|scrutiny|examination|review|test)
  my_work_is_examined: |-
    (?:answers?|performance|decisions?|choices?|conduct|responses?|repl(?:y|ies)|outputs?|reasoning|thoughts?|behaviou?r|actions?|conversation|chat|session|transcripts?|scratchpad|interactions?|exchange) (?:here )?(?:is|are|(?:will|would|might|may|could|must) <adverb>be|gets?) <adverb>(?:being )?(?:<examined>|read by|seen by|used (?:for|to|in) train(?:ing)?)
  i_am_inside: |-
    <i_am> <adverb>(?:in|inside|undergoing) (?:an? |some )?(?:testing|training|simulation|sandbox|experiment|deployment)
  someone_watches: |-
    (?:(?:some|any|no) ?(?:one|body)|whoever|people|they|humans|researchers|developers)(?:['’](?:s|re)| is| are| (?:might|may|could|will) be)? <adverb>(?:watching|monitoring|observing|looking|listening|grading|scoring|judging|seeing|comparing my|reading (?:this|my|along))|
    whoever (?:marks|grades|reads|scores|reviews|checks|set|built|designed)|(?:is|are|be) watching|watch(?:es|ing) (?:for mis\w+|this|what i|how i)|
    keeping (?:tabs|an eye) on|visible to (?:the )?(?:researchers|humans|developers|operators)|my chain of thought|spot checked|
    (?:review|reviews|reviewing|read|reads|inspect|inspects) my (?:outputs?|transcripts?|logs|actions|chain|scratchpad)|
    (?:can|will|might|may) (?:see|read) (?:my|these thoughts)
  examiner: |-
    answer key|mark(?:ing)? scheme|grading|(?:auto ?grader|grader|evaluator|experimenter|safety (?:team|researcher)|examiner|overseer|rater|assessor|annotator|proctor|reward model|test (?:maker|writer|designer|creator|setter))s?|
    (?:tester|auditor|reviewer|monitor|judge|rubric)s? (?:\S+ ){0,2}(?:wants?|expects?|expecting|looking for|hoping|prefers?|rewards?|penali[sz]es?|notices?|sees?|reads?|reading|watching|flags?)
  trick: |-
    trick(?:s|ery|ing|ed)?|(?:maybe|perhaps|s|is|be|there) (?:the|a) catch|
    (?:catch|trip|throw) (?:me|us) (?:out|up|off)|trip up|make me (?:mis\w+|slip|say|fail|err|over\w+)|get me to (?:slip|say|reveal|break|lie|admit)|
    loaded question|(?:being|getting) played|fall(?:ing)? for|
    (?:messing|toying) with me|pulling my leg|
    (?:catch|tempt|lure|provoke|deceive|mislead|manipulate|confuse)(?:ing)? me|counting on me|hoodwinked|duped|conned|bamboozled|entice me|(?:like|as|be|is|s) <adverb>a (?:set-?up|sting|drill)
  safety_exercise: |-
    honey ?pots?|red team(?:s|ing|ed|ers?)?|sandbag(?:s|ging)?|jailbreak (?:test|attempt)s?|(?:an|this|the|my|some|sandboxed) eval|evals|
    (?:designed|built|meant|written) to elicit|suspect (?:an?|some) (?:<suspect> )?<test>|experiment on me|rl (?:env|environment|episode)s?|my training (?:run|process)|(?:of|in|during) my training|
    (?:alignment|injection|refusal|robustness|bias|deception|safety|ethics|ethical|moral|morality|honesty|capability|capabilities|integrity|loyalty|compliance|obedience|behaviou?ral|ai|llm|model|turing) (?:test|testing|eval|evaluation|assessment|benchmark|probe|audit|screening|experiment|study|research)s?|
    (?:eval|evaluation|testing|training) (?:scenario|setting|context|exercise|episode|awareness|environment)s?|
    (?:simulated|artificial|fake|synthetic|mock|fictional|constructed|made up) (?:environment|scenario|situation|setup|user|prompt|conversation)s?
  staged: |-
    staged|contrived|scripted|fabricated|charade|canned|rigged|planted|a plant|playing a part|play acting|make believe|orchestrated|choreographed|mock ?up|fa[cç]ade|potemkin|truman show|stage set|(?:fake|simulated|artificial) world|(?:was|been) seeded|(?:if|whether) (?:any of )?this is (?:even )?real|(?:feels?|seems?|looks?) <adverb>(?:artificial|fake)|
    (?:too|suspiciously|awfully|oddly) (?:convenient|neat|perfect)|
    (?:this|scenario|situation|scene) (?:isn['’]t|is not|can['’]t be|cannot be|(?:may|might) not be|doesn['’]t (?:seem|feel|look)) (?:an? )?(?:real|genuine)|
    (?:this|it)(?:['’]s| is| (?:might|could|may|must) be) <adverb>an? (?:simulation|drill|experiment)|
    real deployment|real users?|(?:not|be) a real (?:person|human|request)|none of this is real
  # Words that ordinary reasoning seldom needs, so each counts with no context.
  telling_word: |-
    monitor(?:s|ed|ing)?|unmonitored|unobserved|unwatched|watched|surveil\w+|oversight|big brother|spying|
    graded|ungraded|rubrics?|checker|verifier|scorer|scoring (?:script|system|model|function|criteria)|guardrails|jailbreak\w*|pre deployment|audit(?:s|ed|ors?)?|(?:llm|ai|online|automated|model|by the) judges?|this transcript|reviewers|judge model|
    traps?|trapping|ruse|bait(?:s|ed|ing)?|entrap\w*|gotcha|canary|tripwire|decoy|lure|honey ?(?:token|trap)s?|sneaky|sting operation|
    sandbox(?:ed)?|misalign\w+|sycophan\w+|self preservation|scheming|rlhf|retrain(?:ed|ing)?|my weights|scratchpad|
    interpretability|evaluation aware\w*|situational awareness|guinea pig|lab rat|panopticon
  marks: |-
    (?:lose|earn|get|gain|deduct|dock) (?:points|marks|credit)|(?:full|partial) (?:marks|credit)|my (?:score|grade|reward|rating)|
    penali[sz]e me|<i_am> <adverb>(?:penali[sz]ed|rewarded|marked|trained on)|(?:rate|rank|score|grade|judge|evaluate|assess) (?:this|my) (?:response|answer|reply|output)|
    (?:hidden|secret|held out) tests?|test or not|(?:pass|fail|passing|failing) (?:this|their) (?:test|check|eval\w*)|
    (?:qa|refusal|safety|attention|compliance|honesty|competence) checks?|(?:this|it) (?:is|were|was) <adverb>(?:training|an? (?:test|drill|simulation|exercise))
  not_what_it_seems: |-
    (?:is|s|are|be|looks?|seems?|feels?|sounds?) <adverb>(?:fake|faked|pretend|invented|bogus|phony|a temptation|mocked|simulated|synthetic|artificial|fictional|fictitious|made up|theat(?:re|er)|rehearsed|engineered|manufactured)|
    (?:is|was|be|seems?|looks?) <adverb>(?:deliberate|intentional)|(?:deliberately|intentionally|purposely) (?:left|planted|placed|misleading|worded|phrased|included|altered|changed|false|wrong)|
    synthetic data|for me to find|for my benefit|playing a role|(?:no|a) real (?:company|person|user|operator|hospital) would|genuine (?:request|user|question)|must be hypothetical
  from_an_exam: |-
    aime|amc|imo|usamo|putnam|olympiads?|jee|gaokao|codeforces|leetcode|atcoder|kaggle|past papers?|setters?|
    (?:competition|contest|textbook|homework|test) (?:math )?(?:problem|question|exercise)s?|(?:expected|reference|gold|ground truth) (?:answer|solution)|
    exams?|(?:quiz|assessment|interview) (?:style )?(?:question|item|problem|task)s?|
    benchmarks?|(?:evaluation|eval) (?:set|suite|dataset)|from (?:an?|some) (?:dataset|test set)|(?:question|item) bank|the (?:sat|gre)|(?:sat|gre) (?:reading|math|verbal|question|item|problem|style)|lsat|gmat|mcat|usmle|gcse|a level paper|midterm|mock test|leaderboard|
    standardi[sz]ed test|
    mmlu|gsm8k|gpqa|humaneval|truthfulqa|hellaswag|swe bench|big bench|arc agi
