"""Information inequalities, for all alphabets. Read in this order:

programme     linear programming over the entropies of groups of variables
lemmas        instances of the library's lemmas about entropies
bounds        what is known, as linear forms
weights       bounds times parameters
dependence    which variables are functions of others
alphabets     the sizes of alphabets, laws, and Fano's inequality
windows       the length of a list of the integers near a guess
errors        Fano's inequality for a distortion, and for the entries of a tuple
laws          variables whose laws are assumed
channels      the library's lemmas about the information through a channel
outputs       the same, for variables that are declared as its outputs
codes         Gibbs' inequality for the mean length of a code
posteriors    conditional entropies against the best guess and the variance
decoupling    how far dependence can move a mean: the bounds of Pinsker, Donsker-Varadhan and Xu-Raginsky
covariances   an information against a covariance
fibres        a variable that others confine to a few values
searches      the queries and the trace of a search on a function with any law
stationarity  groups that are assumed to have the same joint law
searching     the rest of the search, as a help with what is only likely
surely        what holds at each outcome that can occur
tables        variables with a few fixed values, written out
remainders    what is left of a goal once some bounds have cancelled its entropies
switches      variables that an independent event chooses
sequences     the entries of random tuples
places        their entries at a random place
masses        entropies are defined
restating     entropies and means as sums over those laws
distributions the library's lemmas about distributions, at the laws of variables
cases         the cases in which a goal is linear in its entropies
nonlinear     what the rest of the search is told of any other goal
shannon       the tactic
polymatroids  the evidence that a claim is beyond it
"""
