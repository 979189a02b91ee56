// A tree of unique_ptr.

#include <cstdint>
#include <memory>

#include "cerebro/fuzz_test.h"

namespace {

enum class Op { kNumber, kAdd, kSubtract, kMultiply };

// A missing operand is 0.
struct Expr {
  Op op;
  uint32_t number;
  std::unique_ptr<Expr> left;
  std::unique_ptr<Expr> right;
};

uint32_t Evaluate(const std::unique_ptr<Expr>& expr) {
  if (expr == nullptr) return 0;
  if (expr->op == Op::kNumber) return expr->number;
  const uint32_t left = Evaluate(expr->left);
  const uint32_t right = Evaluate(expr->right);
  return expr->op == Op::kAdd        ? left + right
         : expr->op == Op::kSubtract ? left - right
                                     : left * right;
}

// Turns a op (b op c) into (a op b) op c. The planted bug: also for minus.
void LeanLeft(std::unique_ptr<Expr>& expr) {
  if (expr == nullptr || expr->op == Op::kNumber) return;
  while (expr->right != nullptr && expr->right->op == expr->op) {
    std::unique_ptr<Expr> top = std::move(expr->right);
    expr->right = std::move(top->left);
    top->left = std::move(expr);
    expr = std::move(top);
  }
  LeanLeft(expr->left);
  LeanLeft(expr->right);
}

CEREBRO_FUZZ_TEST(Expression, KeepsItsValue, std::unique_ptr<Expr> expr) {
  const uint32_t before = Evaluate(expr);
  LeanLeft(expr);
  EXPECT_EQ(Evaluate(expr), before);
}

}  // namespace
